#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "estimators/watch/reading.h"

namespace shoal::watch {

// Predicts each signal of few values from up to three others of the kind, by a table of counts. That finds
// what no regression can, such as a parity. A row is evidence of a lost tie if a blind
// guess explains it better than the table does.
class SymbolTies {
 public:
  static constexpr std::size_t kWindow = 256;  // The rows in which parents are sought.

  SymbolTies() = default;
  explicit SymbolTies(std::size_t width) : signals_(width) {}

  void advance(std::span<const Reading> row, bool follows_on);
  void learn();
  // Looks for better parents in the recent rows.
  void refit(std::size_t signal);

  // The log likelihood ratio of the last row, in bits: positive if the tie looks lost.
  float evidence(std::size_t signal) const { return signals_[signal].evidence; }
  std::uint8_t expected(std::size_t signal) const;
  std::vector<std::size_t> parents(std::size_t signal) const;
  std::size_t bytes() const;

  bool operator==(const SymbolTies&) const = default;
  template <class Archive>
  void serialize(Archive& archive) {
    archive(signals_, learnt_rows_);
  }

 private:
  struct Parent {
    std::uint8_t signal = 0;
    std::uint8_t lag = 0;  // 0 or 1.
    std::uint8_t alphabet = 0;

    bool operator==(const Parent&) const = default;
    template <class Archive>
    void serialize(Archive& archive) {
      archive(signal, lag, alphabet);
    }
  };

  struct Table {
    std::vector<Parent> parents;
    std::uint8_t alphabet = 0;
    std::vector<float> counts;  // `alphabet` of them for each joint state of the parents.

    bool operator==(const Table&) const = default;
    template <class Archive>
    void serialize(Archive& archive) {
      archive(parents, alphabet, counts);
    }
  };

  struct Signal {
    std::uint8_t now = kNoSymbol;
    std::uint8_t before = kNoSymbol;
    std::vector<std::uint8_t> window;  // A ring of learnt rows, each `now` and `before`. Empty for a number.
    Table table;
    float evidence = 0;

    bool operator==(const Signal&) const = default;
    template <class Archive>
    void serialize(Archive& archive) {
      archive(now, before, window, table, evidence);
    }
  };

  // Where the counts for the parents' present state begin.
  std::optional<std::size_t> context(const Table& table) const;
  std::span<const std::uint8_t> recent(std::size_t signal, std::size_t lag) const;
  std::vector<Parent> candidates(std::size_t signal) const;
  // Counts the window into the table, and returns the bits that it takes to code the signal by it.
  double tabulate(std::size_t signal, Table& table) const;

  std::vector<Signal> signals_;
  std::uint64_t learnt_rows_ = 0;
};

}  // namespace shoal::watch
