#include "kernels/sampling_period.h"

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <vector>

namespace shoal {
namespace {

constexpr std::size_t kFewestRuns = 8;

Row common_divisor(std::span<const Row> runs) {
  Row divisor = 0;
  for (auto run = runs.begin(); run != runs.end() && divisor != 1; ++run) divisor = std::gcd(divisor, *run);
  return divisor;
}

}  // namespace

Row period_of_levels(std::span<const Row> runs, Row current) {
  if (runs.size() < kFewestRuns) return current;
  // One lost snapshot shifts the clock's phase without changing its period.
  const auto on_the_clock = [&](Row period) {
    return std::ranges::count_if(runs, [&](Row run) { return run % period == 0; });
  };
  if (current > 1 && 2 * on_the_clock(current) > std::ssize(runs)) return current;
  if (10 * std::ranges::count(runs, 1U) > std::ssize(runs)) return 1;
  std::vector<Row> sorted(runs.begin(), runs.end());
  const auto short_run = sorted.begin() + std::ssize(sorted) / 8;
  std::ranges::nth_element(sorted, short_run);
  return 10 * on_the_clock(*short_run) >= 9 * std::ssize(runs) ? *short_run : common_divisor(runs);
}

Row period_of_symbols(std::span<const Row> runs) {
  if (runs.size() < kFewestRuns) return 1;
  if (const Row divisor = common_divisor(runs); divisor > 1) return divisor;
  std::vector<std::size_t> by_length(std::ranges::max(runs) + 1);
  for (const Row run : runs) ++by_length[run];
  const auto commonest = static_cast<Row>(std::ranges::max_element(by_length) - by_length.begin());
  const std::size_t count = by_length[commonest];
  // By half or more. A column that changes at any row has many.
  const std::size_t shorter = std::reduce(by_length.begin(), by_length.begin() + commonest / 2 + 1);
  const std::size_t enough = std::max<std::size_t>(5, (runs.size() + 2) / 5);  // A fifth, with the cut ends.
  return count >= enough && 3 * shorter < count ? commonest : 1;
}

}  // namespace shoal
