#pragma once

// The closed form for short lists; descent.h says how it is used.

#include <array>
#include <bit>
#include <cstdint>

#include "kernels/sliced_rows.h"
#include "kernels/sums.h"

namespace shoal::cpu {

inline constexpr unsigned kMostPartners = 9;
using TupleTerms = std::array<Sum, 1U << kMostPartners>;

// The term of one row together with the partners that the index's bits choose, all of weight 1.
// For k rows in all, it is the k-th forward difference of n log n at 0.
inline const TupleTerms& unit_terms() {
  static const TupleTerms terms = [] {
    std::array<Sum, kMostPartners + 2> differences{};
    for (unsigned n = 0; n < differences.size(); ++n) differences[n] = n_log_n(n);
    for (unsigned order = 1; order < differences.size(); ++order) {
      for (unsigned n = differences.size() - 1; n >= order; --n) differences[n] -= differences[n - 1];
    }
    TupleTerms by_partners{};
    for (unsigned tuple = 0; tuple < by_partners.size(); ++tuple) {
      by_partners[tuple] = differences[std::popcount(tuple) + 1];
    }
    return by_partners;
  }();
  return terms;
}

// Deposits terms[tuple] for one row with each non-empty tuple of its partners, who are given by the
// variables on which they agree with it.
template <int kSign = 1>
[[gnu::always_inline]] inline void deposit_tuples(const Mask* partners, unsigned count, const Sum* terms,
                                                  unsigned left, Sum* slice) {
  std::array<Mask, 1U << kMostPartners> agreed;
  agreed[0] = static_cast<Mask>((std::uint64_t{1} << left) - 1);
  for (unsigned partner = 0; partner < count; ++partner) {
    const unsigned known = 1U << partner;
    for (unsigned tuple = 0; tuple < known; ++tuple) {
      const Mask mask = agreed[tuple] & partners[partner];
      agreed[known + tuple] = mask;
      slice[mask] += kSign * terms[known + tuple];
    }
  }
}

}  // namespace shoal::cpu
