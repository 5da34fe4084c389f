#pragma once

#include <algorithm>
#include <cstdlib>

#include "stream/record/time.h"

namespace shoal {

// Whether something keeps to a clock, and the clock's step. A majority vote that needs three steps in four
// to agree.
class Cadence {
 public:
  void note(Time step) {
    votes_ = fits(step) ? std::min(votes_ + 1, kMostVotes) : votes_ - kMissCost;
    if (votes_ >= 0) return;
    step_ = step;
    votes_ = 0;
  }

  bool is_regular() const { return votes_ >= kEnoughVotes; }
  bool fits(Time step) const { return std::abs(step - step_) <= step_ / 4; }
  Time step() const { return step_; }

  bool operator==(const Cadence&) const = default;
  template <class Archive>
  void serialize(Archive& archive) {
    archive(step_, votes_);
  }

 private:
  static constexpr int kMissCost = 3;
  static constexpr int kEnoughVotes = 6;
  static constexpr int kMostVotes = 64;

  Time step_ = 0;
  int votes_ = 0;
};

}  // namespace shoal
