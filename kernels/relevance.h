#pragma once

// The indices that subsets are ranked by. Information comes in as differences of sums.

#include <cmath>
#include <cstddef>
#include <cstdint>

#include "kernels/index.h"
#include "kernels/portable.h"
#include "kernels/sums.h"

namespace shoal {

// The mean and the standard deviation of RI among a reference system's subsets of one size.
// Tc is undefined where the deviation is 0.
struct Baseline {
  double mean = 0;
  double deviation = 0;
};

// No larger information can come from the rounding of sums alone.
SHOAL_PORTABLE double rounding_allowance(std::size_t rows) { return 4 * static_cast<double>(rows); }

// `freedom` is the product of the members' alphabets, less 1, less the sum of (alphabet - 1).
SHOAL_PORTABLE double zi_of(double integration, double freedom) {
  constexpr double kTwiceLn2 = 1.3862943611198906;
  return (kTwiceLn2 * kSumUnit * integration - freedom) / sqrt(2 * freedom);
}

SHOAL_PORTABLE double tc_of(double ri, const Baseline& baseline) {
  return (ri - baseline.mean) / baseline.deviation;
}

enum class Standing : std::uint8_t {
  undefined,
  scored,
  isolated,  // Integrated, and exchanges nothing with the rest: above all others, and scored by zI.
};

struct Merit {
  Standing standing = Standing::undefined;
  double score = 0;

  bool operator==(const Merit&) const = default;
};

SHOAL_PORTABLE bool operator<(const Merit& a, const Merit& b) {
  return a.standing != b.standing ? a.standing < b.standing : a.score < b.score;
}

SHOAL_PORTABLE Merit merit_of(Index index, double integration, double exchange, double freedom,
                              const Baseline& baseline, double allowance) {
  if (index == Index::zi) return {Standing::scored, zi_of(integration, freedom)};
  if (exchange <= allowance) {
    return integration > allowance ? Merit{Standing::isolated, zi_of(integration, freedom)} : Merit{};
  }
  const double ri = integration / exchange;
  if (index == Index::ri) return {Standing::scored, ri};
  return baseline.deviation > 0 ? Merit{Standing::scored, tc_of(ri, baseline)}
                                : Merit{Standing::undefined, ri};
}

}  // namespace shoal
