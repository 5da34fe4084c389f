#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "estimators/watch/blame.h"
#include "estimators/watch/linear_ties.h"
#include "estimators/watch/reading.h"
#include "estimators/watch/surprise.h"
#include "estimators/watch/symbol_ties.h"

namespace shoal::watch {

// What is normal for up to kWidestPanel signals, and how surprising each was in the last row. Every row is
// scored before it is learnt, so the tails are those of rows that the fits had not seen.
class Panel {
 public:
  Panel() = default;
  // `follows_on` has an entry for each row.
  Panel(std::span<const Series> first_rows, const std::vector<bool>& follows_on);

  void observe(std::span<const Reading> row, bool follows_on);
  // Learns the row last observed, and does a share of the refitting.
  void learn(Trust trust);
  // Makes the row suspect, whatever learn() is told.
  void distrust() { distrusted_ = true; }
  void refit_all();
  // Forgets the evidence of an incident that is over.
  void restart(std::size_t signal);

  // For each signal, in the last row.
  std::vector<Blame> assign_blame();

  std::size_t width() const { return surprises_.size(); }
  const Surprise& surprise(std::size_t signal) const { return surprises_[signal]; }
  void adopt(std::size_t signal, const Surprise& surprise) { surprises_[signal] = surprise; }
  const LinearTies& linear() const { return linear_; }
  const SymbolTies& symbols() const { return symbols_; }
  std::size_t bytes() const;

  bool operator==(const Panel&) const = default;
  template <class Archive>
  void serialize(Archive& archive) {
    archive(linear_, symbols_, surprises_, repair_, blamed_, distrusted_, learnt_rows_, linear_turns_,
            symbol_turns_);
  }

 private:
  void score();

  LinearTies linear_;
  SymbolTies symbols_;
  std::vector<Surprise> surprises_;
  Repair repair_;
  bool blamed_ = false;  // In the last row.
  bool distrusted_ = false;
  std::uint64_t learnt_rows_ = 0;
  double linear_turns_ = 0;  // Signals are refitted in turn, one each time this passes a whole number.
  double symbol_turns_ = 0;
};

}  // namespace shoal::watch
