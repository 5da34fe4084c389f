#include "estimators/significance/calibration.h"

#include <algorithm>
#include <cmath>

#include "kernels/scores.h"

namespace shoal {
namespace {

// Slow and rare signals give the null its tail. A few more or fewer of their events say nothing.
bool has_changed_character(const FrameTraits::OfColumn& earlier, const FrameTraits::OfColumn& later) {
  constexpr double kFew = 5;
  const auto apart = [](double a, double b) { return std::max(a, b) + kFew > 2 * (std::min(a, b) + kFew); };
  const auto revisits = [](const FrameTraits::OfColumn& column) { return column.changes >= column.alphabet; };
  return earlier.alphabet != later.alphabet || revisits(earlier) != revisits(later) ||
         apart(earlier.changes, later.changes) || apart(earlier.rarest, later.rarest);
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

FrameTraits traits_of(const Frame& frame) {
  FrameTraits traits{row_count(frame), {}};
  for (const Column& column : frame) {
    traits.columns.push_back({column.alphabet, static_cast<Count>(count_changes(column)),
                              std::ranges::min(symbol_counts(column))});
  }
  return traits;
}

// A few changed variables do no harm: a test that nearly passes adds its own surrogates to the null.
bool can_share_calibration(const FrameTraits& earlier, const FrameTraits& later) {
  const auto [fewer_rows, more_rows] = std::minmax({earlier.rows, later.rows});
  if (4 * more_rows > 5 * fewer_rows) return false;
  std::size_t changed = 0;
  for (std::size_t i = 0; i < later.columns.size(); ++i)
    changed += has_changed_character(earlier.columns[i], later.columns[i]) ? 1 : 0;
  return changed <= std::max<std::size_t>(later.columns.size() / 10, 1);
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
