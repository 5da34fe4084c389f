#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "kernels/frame.h"
#include "kernels/portable.h"

namespace shoal {

inline constexpr std::size_t kMaxSplitSize = 16;

// Numbers every subset of up to `largest` variables without gaps (the combinatorial number system), so
// that the sums of a subset's parts can be looked up instead of counted again.
class PartIndex {
 public:
  PartIndex(std::size_t variables, std::size_t largest);

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t largest() const { return largest_; }
  // Row k - 1 holds C(v, k) for each variable v, then how many smaller subsets there are.
  [[nodiscard]] const std::vector<std::uint32_t>& terms() const { return terms_; }

 private:
  std::size_t largest_;
  std::size_t size_ = 0;
  std::vector<std::uint32_t> terms_;
};

// The number of the part of `members` that the bits of `part` choose.
SHOAL_PORTABLE std::uint32_t part_number(const std::uint32_t* terms, std::size_t variables,
                                         const Variable* members, unsigned size, unsigned part) {
  std::uint32_t number = terms[(count_bits(part) - 1) * (variables + 1) + variables];
  for (unsigned i = 0; i < size; ++i) {
    if ((part >> i & 1U) == 0) continue;
    std::size_t smaller = 0;
    for (unsigned j = 0; j < size; ++j) smaller += members[j] < members[i] ? (part >> j & 1U) : 0;
    number += terms[smaller * (variables + 1) + members[i]];
  }
  return number;
}

}  // namespace shoal
