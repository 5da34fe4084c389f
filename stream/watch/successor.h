#pragma once

#include <cstdint>
#include <utility>

#include "stream/record/record.h"
#include "stream/watch/baseline.h"

namespace shoal::watch {

// A second baseline, which learns from an incident that has settled in case that is here to stay, or takes
// over from one that a signal's first rows misled.
class Successor {
 public:
  Successor() = default;
  explicit Successor(Corrections corrections) : baseline_(std::move(corrections)) {}

  void learn(const Snapshot& snapshot, bool follows_on) {
    const bool is_unbroken = !std::exchange(has_skipped_, false) && follows_on;
    baseline_.observe(snapshot, {.follows_on = is_unbroken, .judging = false, .learning = true});
    baseline_.learn(Trust::healthy, true);
    ++rows_;
  }
  void skip() { has_skipped_ = true; }

  std::uint64_t rows() const { return rows_; }
  Baseline& baseline() { return baseline_; }
  std::size_t bytes() const { return baseline_.bytes(); }

  bool operator==(const Successor&) const = default;
  template <class Archive>
  void serialize(Archive& archive) {
    archive(baseline_, rows_, has_skipped_);
  }

 private:
  Baseline baseline_;
  std::uint64_t rows_ = 0;
  bool has_skipped_ = false;
};

}  // namespace shoal::watch
