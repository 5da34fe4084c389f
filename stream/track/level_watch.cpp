#include "stream/track/level_watch.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>
#include <vector>

namespace shoal {
namespace {

constexpr std::array kEdgeQuantiles{0.10, 0.33, 0.67, 0.90};
constexpr double kLeastDivergence = 0.2;
constexpr double kTimesUsualDivergence = 6;
constexpr double kTimesUsualLeap = 10;
constexpr double kBlocksRemembered = 500;
constexpr double kFewestValues = 5;       // In a block.
constexpr std::size_t kFewestBlocks = 5;  // To learn what is usual.

template <class Counts>
double total(const Counts& counts) {
  return std::accumulate(counts.begin(), counts.end(), 0.0);
}

template <class Counts, class Operation>
Counts combined(Counts a, const Counts& b, Operation operation) {
  std::ranges::transform(a, b, a.begin(), operation);
  return a;
}

// Of two distributions, equally weighted.
template <class Counts>
double jensen_shannon(const Counts& a, const Counts& b) {
  const double a_total = total(a);
  const double b_total = total(b);
  if (a_total == 0 || b_total == 0) return 0;
  double divergence = 0;
  for (std::size_t bin = 0; bin < a.size(); ++bin) {
    const double p = a[bin] / a_total;
    const double q = b[bin] / b_total;
    for (const double share : {p, q})
      divergence += share > 0 ? share * std::log2(2 * share / (p + q)) / 2 : 0;
  }
  return divergence;
}

// Nothing if there are too few.
std::optional<Moments> moments_of(std::span<const double> levels) {
  double mean = 0;
  double scatter = 0;
  double count = 0;
  for (const double level : levels) {
    if (std::isnan(level)) continue;
    const double offset = level - mean;
    mean += offset / ++count;
    scatter += offset * (level - mean);
  }
  if (count < kFewestValues) return std::nullopt;
  return Moments{mean, std::sqrt(scatter / count)};
}

}  // namespace

void LevelWatch::Usual::add(double value) {
  constexpr double kKept = 1 - 1 / kBlocksRemembered;
  squares = squares * kKept + value * value;
  weight = weight * kKept + 1;
}

double LevelWatch::Usual::size() const { return weight > 0 ? std::sqrt(squares / weight) : HUGE_VAL; }

std::optional<LevelWatch> LevelWatch::learn(std::span<const double> levels, std::size_t block, bool is_text) {
  LevelWatch watch;
  watch.is_text_ = is_text;
  return watch.learn_blocks(levels, block) >= kFewestBlocks ? std::optional(watch) : std::nullopt;
}

std::size_t LevelWatch::learn_blocks(std::span<const double> levels, std::size_t block) {
  std::vector<double> sorted(levels.begin(), levels.end());
  std::erase_if(sorted, [](double level) { return std::isnan(level); });
  std::ranges::sort(sorted);
  for (std::size_t i = 0; i < edges_.size() && !sorted.empty(); ++i) {
    edges_[i] = sorted[static_cast<std::size_t>(kEdgeQuantiles[i] * static_cast<double>(sorted.size()))];
  }
  learnt_ = histogram(levels);
  moments_ = moments_of(levels).value_or(Moments{});
  std::size_t seen = 0;
  for (std::size_t first = 0; first + block <= levels.size(); first += block) {
    const std::optional<Moments> now = moments_of(levels.subspan(first, block));
    if (!now) continue;
    const Histogram counts = histogram(levels.subspan(first, block));
    const Histogram recent = combined(counts, std::exchange(last_block_, counts), std::plus{});
    if (seen == 0) means_.fill(now->mean);
    if (seen >= 1) divergences_.add(jensen_shannon(recent, combined(learnt_, recent, std::minus{})));
    if (seen >= 2) leaps_.add(now->mean - means_[1]);
    means_ = {means_[1], means_[2], now->mean};
    ++seen;
  }
  return seen;
}

LevelWatch::Histogram LevelWatch::histogram(std::span<const double> levels) const {
  Histogram counts{};
  for (const double level : levels) {
    if (std::isnan(level)) continue;
    const auto below =
        static_cast<std::size_t>(std::ranges::count_if(edges_, [&](double edge) { return edge < level; }));
    ++counts[2 * below + (below < edges_.size() && edges_[below] == level ? 1 : 0)];
  }
  return counts;
}

std::optional<LevelShift> LevelWatch::moved_on(std::span<const double> levels) const {
  const std::optional<Moments> now = moments_of(levels);
  if (!now || is_text_) return std::nullopt;
  const double far = std::max({kTimesUsualLeap * leaps_.size(), 2 * now->deviation, 2 * shifted_to_.deviation,
                               std::abs(shifted_to_.mean - moments_.mean) / 2});
  if (std::abs(now->mean - shifted_to_.mean) <= far) return std::nullopt;
  return LevelShift{shifted_to_, *now, jensen_shannon(histogram(levels), learnt_), divergences_.size()};
}

std::optional<LevelShift> LevelWatch::add_block(std::span<const double> levels) {
  const std::optional<Moments> now = moments_of(levels);
  if (!now) return std::nullopt;
  const Histogram counts = histogram(levels);
  const double divergence = jensen_shannon(combined(counts, last_block_, std::plus{}), learnt_);
  const double usual = divergences_.size();
  const bool diverges = divergence > std::max(kLeastDivergence, kTimesUsualDivergence * usual);
  // The last two blocks must both be far from where the signal was, so that a spike is no leap.
  const double far = kTimesUsualLeap * leaps_.size();
  const bool leapt = !is_text_ && divergence > kLeastDivergence && std::abs(now->mean - means_[0]) > far &&
                     std::abs(means_[2] - means_[0]) > far;
  shifted_to_ = *now;
  if (diverges && diverged_) return LevelShift{moments_, *now, divergence, usual};
  if (leapt) return LevelShift{{means_[0], moments_.deviation}, *now, divergence, usual};

  diverged_ = diverges;
  if (!diverges) divergences_.add(divergence);
  // Lagging, so that a leap under way does not raise the bar that it must pass.
  leaps_.add(std::clamp(means_[2] - means_[0], -far / 4, far / 4));
  last_block_ = counts;
  means_ = {means_[1], means_[2], now->mean};
  return std::nullopt;
}

}  // namespace shoal
