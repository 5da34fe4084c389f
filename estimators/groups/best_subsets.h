#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "estimators/groups/sieve.h"
#include "estimators/groups/subset_scorer.h"

namespace shoal {

// The best `count` of the subsets offered, less those that the survivors remove.
class BestSubsets {
 public:
  explicit BestSubsets(std::size_t count, std::span<const Candidate> survivors = {})
      : count_(count), survivors_(survivors) {}

  // `places` is ascending.
  void offer(std::span<const Variable> places, const Information& information, const Merit& merit) {
    if (cutoff_ && merit < *cutoff_) return;
    Members members(places.begin(), places.end());
    if (removed_by(survivors_, members)) return;
    kept_.push_back({std::move(members), information, merit, {}});
    if (kept_.size() / 2 >= count_) ranked();
  }

  // Best first.
  const std::vector<Candidate>& ranked() {
    const auto better = [](const Candidate& a, const Candidate& b) { return outranks(a, b); };
    const auto unsorted = kept_.begin() + sorted_;
    std::sort(unsorted, kept_.end(), better);
    std::inplace_merge(kept_.begin(), unsorted, kept_.end(), better);
    if (kept_.size() > count_) kept_.resize(count_);
    sorted_ = std::ssize(kept_);
    if (!kept_.empty() && kept_.size() == count_) cutoff_ = kept_.back().merit;
    return kept_;
  }

 private:
  std::size_t count_;
  std::span<const Candidate> survivors_;
  std::vector<Candidate> kept_;
  std::ptrdiff_t sorted_ = 0;  // This many at the front are in order.
  std::optional<Merit> cutoff_;
};

}  // namespace shoal
