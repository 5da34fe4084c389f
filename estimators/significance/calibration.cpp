#include "estimators/significance/calibration.h"

#include <algorithm>
#include <cmath>

#include "kernels/scores.h"

namespace shoal {
namespace {

// Slow and rare signals give the null its tail. A few more or fewer of their events say nothing.
bool has_changed_character(const Column& earlier, const Column& later) {
  constexpr double kFew = 5;
  const auto apart = [](double a, double b) { return std::max(a, b) + kFew > 2 * (std::min(a, b) + kFew); };
  const auto changes = [](const Column& column) { return static_cast<double>(count_changes(column)); };
  const auto rarest = [](const Column& column) { return std::ranges::min(symbol_counts(column)); };
  return earlier.alphabet != later.alphabet || revisits_a_symbol(earlier) != revisits_a_symbol(later) ||
         apart(changes(earlier), changes(later)) || apart(rarest(earlier), rarest(later));
}

}  // namespace

// False alarms grow in step with the tests, while a null that is too high costs little power.
const NullDistribution* null_for(std::span<const NullDistribution> nulls, double tests) {
  constexpr double kMostOverreach = 1.25;
  constexpr double kMostCaution = 4;
  const NullDistribution* lowest = nullptr;
  for (const NullDistribution& null : nulls) {
    const bool fits = tests <= kMostOverreach * null.tests && null.tests <= kMostCaution * tests;
    if (fits && (lowest == nullptr || null.tests < lowest->tests)) lowest = &null;
  }
  return lowest;
}

// A few changed variables do no harm: a test that comes near the bar raises it by its own surrogates.
bool can_share_calibration(const Frame& earlier, const Frame& later) {
  const auto [fewer_rows, more_rows] = std::minmax({row_count(earlier), row_count(later)});
  if (4 * more_rows > 5 * fewer_rows) return false;
  std::size_t changed = 0;
  for (std::size_t i = 0; i < later.size(); ++i)
    changed += has_changed_character(earlier[i], later[i]) ? 1 : 0;
  return changed <= std::max<std::size_t>(later.size() / 10, 1);
}

Surrogates screening(const Surrogates& all) { return {kScreeningCopies - 1, all.seed, all.intact}; }

// Standardised by seven surrogates, a score that only just passes falls below this about once in twenty
// times, and one a third higher hardly ever.
std::vector<double> screening_cutoffs(double needed) {
  std::vector<double> cutoffs(kScreeningCopies, HUGE_VAL);
  cutoffs.front() = 0.65 * needed;
  return cutoffs;
}

}  // namespace shoal
