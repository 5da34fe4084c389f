#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "estimators/watch/blame.h"
#include "estimators/watch/bounds.h"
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
  // For each signal, in the last row. At most once a row.
  std::vector<Blame> assign_blame();
  // The last row is part of an incident, so learn() will hold it back.
  void distrust() { is_distrusted_ = true; }
  // Learns the last row, and does a share of the refitting.
  void learn(Trust trust);
  void refit_all();

  // Forgets the evidence of an incident that is over.
  void restart(std::size_t signal) { surprises_[signal].restart(); }
  void refit(std::size_t signal);
  // Takes over the tails that another panel has learnt.
  void adopt(std::size_t signal, const Surprise& surprise) {
    surprises_[signal] = surprise;
    restart(signal);
  }

  std::size_t width() const { return surprises_.size(); }
  const Surprise& surprise(std::size_t signal) const { return surprises_[signal]; }
  const LinearTies& linear() const { return linear_; }
  const SymbolTies& symbols() const { return symbols_; }
  std::size_t bytes() const;

  bool operator==(const Panel&) const = default;
  template <class Archive>
  void serialize(Archive& archive) {
    archive(linear_, symbols_, bounds_, surprises_, repair_, is_blamed_, is_distrusted_, learnt_rows_,
            linear_turns_, symbol_turns_);
  }

 private:
  void learn_tails(Trust trust);
  void hold_back();

  LinearTies linear_;
  SymbolTies symbols_;
  std::vector<Bounds> bounds_;
  std::vector<Surprise> surprises_;
  Repair repair_;
  bool is_blamed_ = false;  // Both of the last row.
  bool is_distrusted_ = false;
  std::uint64_t learnt_rows_ = 0;
  double linear_turns_ = 0;  // Signals are refitted in turn, one each time this passes a whole number.
  double symbol_turns_ = 0;
};

}  // namespace shoal::watch
