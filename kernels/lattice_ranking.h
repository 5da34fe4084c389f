#pragma once

// Scoring a lattice's subsets, shared by the back ends.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "kernels/portable.h"
#include "kernels/relevance.h"
#include "kernels/sliced_rows.h"

namespace shoal {

struct RankedMask {
  Merit merit;
  Mask mask = 0;

  bool operator==(const RankedMask&) const = default;
};

// Ties go to the smaller subset, then to the one whose last differing variable is earlier.
SHOAL_PORTABLE bool outranks(const RankedMask& a, const RankedMask& b) {
  if (b.merit < a.merit) return true;
  if (a.merit < b.merit) return false;
  const unsigned a_size = count_bits(a.mask);
  const unsigned b_size = count_bits(b.mask);
  return a_size != b_size ? a_size < b_size : a.mask < b.mask;
}

// Every subset outranks this.
inline constexpr RankedMask kUnranked{{Standing::undefined, -HUGE_VAL}, 0};

// What a subset's members bring on their own. It is tabulated for each half of a mask.
struct Marginals {
  Sum entropy;
  double cells;       // The product of the alphabets.
  double parameters;  // The sum of (alphabet - 1).
  std::size_t members;
};

// The pointers lead to wherever the lattice lives.
struct Scorer {
  const Sum* sums;
  const Marginals* low;
  const Marginals* high;
  const Baseline* baselines;  // By size.
  const Mask* survivors;
  std::size_t survivor_count;
  unsigned variables;
  unsigned low_bits;
  Index index;
  Sum all_rows;  // n log n of the number of rows.
  double allowance;

  // Whether the subset is one to rank, and outranks `cutoff`. If so, it is written to `ranked`.
  SHOAL_PORTABLE bool beats(Mask mask, const RankedMask& cutoff, RankedMask& ranked) const {
    const auto everything = static_cast<Mask>((std::uint64_t{1} << variables) - 1);
    const Marginals& a = low[mask & ((1U << low_bits) - 1)];
    const Marginals& b = high[mask >> low_bits];
    const Sum entropy = all_rows - sums[mask];
    const Merit merit = merit_of(index, static_cast<double>(a.entropy + b.entropy - entropy),
                                 static_cast<double>(entropy + sums[everything] - sums[everything ^ mask]),
                                 a.cells * b.cells - 1 - (a.parameters + b.parameters),
                                 baselines[a.members + b.members], allowance);
    if (merit < cutoff.merit) return false;
    ranked = {merit, mask};
    if (a.members + b.members < 2 || mask == everything || !outranks(ranked, cutoff)) return false;
    for (std::size_t i = 0; i < survivor_count; ++i) {
      const Mask common = survivors[i] & mask;
      if (common == mask || common == survivors[i]) return false;
    }
    return true;
  }
};

// Sorts best first and keeps `count`.
inline void keep_best(std::vector<RankedMask>& ranked, std::size_t count) {
  const auto kept = static_cast<std::ptrdiff_t>(std::min(count, ranked.size()));
  std::partial_sort(ranked.begin(), ranked.begin() + kept, ranked.end(),
                    [](const RankedMask& a, const RankedMask& b) { return outranks(a, b); });
  ranked.erase(ranked.begin() + kept, ranked.end());
}

}  // namespace shoal
