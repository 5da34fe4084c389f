#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <vector>

#include "stream/record/record.h"
#include "stream/watch/signal_kind.h"
#include "stream/watch/states.h"

namespace shoal::watch {

// The first rows of signals that have just appeared, from which their kinds and units are told.
struct Intake {
  static constexpr std::size_t kRows = 128;

  struct Newcomer {
    std::vector<Value> values;  // Up to the last row that had one.
    States texts;
    Kind kind = Kind::undecided;  // Until the rows are all in, so it is never stored.

    bool operator==(const Newcomer&) const = default;
    template <class Archive>
    void serialize(Archive& archive) {
      archive(values, texts);
    }
  };

  std::map<std::uint32_t, Newcomer> newcomers;  // By slot.
  std::vector<bool> follows_on;                 // For each row.

  void add(std::size_t slot, const Field& field);
  void end_row(bool row_follows_on) {
    if (!newcomers.empty()) follows_on.push_back(row_follows_on);
  }
  std::size_t bytes() const { return newcomers.size() * (sizeof(Newcomer) + kRows * sizeof(Value)); }

  bool operator==(const Intake&) const = default;
  template <class Archive>
  void serialize(Archive& archive) {
    archive(newcomers, follows_on);
  }
};

}  // namespace shoal::watch
