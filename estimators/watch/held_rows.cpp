#include "estimators/watch/held_rows.h"

#include <algorithm>
#include <bit>

namespace shoal::watch {
namespace {

constexpr std::uint64_t kHeldFor = 1000;
constexpr std::size_t kMostHeld = 32;
// No row weighs more than a residual of this many deviations: enough to show a new tie, and too little to
// spoil an old one.
constexpr double kMostDeviations = 8;

}  // namespace

// Only an incident's 1st, 2nd, 4th row and so on are kept.
void HeldRows::hold(std::span<const double> features, double farthest) {
  ++clock_;
  if (!std::has_single_bit(++incident_rows_) || rows_.size() == kMostHeld) return;
  const double shrink = kMostDeviations / std::max(farthest, kMostDeviations);
  rows_.push_back(
      {.due = clock_ + kHeldFor, .weight = shrink * shrink, .features = {features.begin(), features.end()}});
}

void HeldRows::release_into(Covariance& covariance) {
  ++clock_;
  incident_rows_ = 0;
  if (rows_.empty() || rows_.front().due > clock_) return;
  const Row& row = rows_.front();
  covariance.add(std::vector<double>(row.features.begin(), row.features.end()), row.weight);
  rows_.erase(rows_.begin());
}

std::size_t HeldRows::bytes() const {
  return rows_.empty() ? 0 : rows_.size() * (sizeof(Row) + rows_.front().features.size() * sizeof(float));
}

}  // namespace shoal::watch
