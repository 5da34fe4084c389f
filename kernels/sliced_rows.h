#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "kernels/frame.h"
#include "kernels/portable.h"

namespace shoal {

using Mask = std::uint32_t;  // A subset of a narrow frame, one bit for each variable.
inline constexpr std::size_t kMaxLatticeVariables = 32;

// Rows of a narrow frame, `depth` words each: word b holds bit b of every variable's symbol.
struct SlicedRows {
  std::size_t depth = 1;
  std::vector<Mask> words;

  [[nodiscard]] std::size_t size() const { return words.size() / depth; }
  std::span<const Mask> operator[](std::size_t row) const { return {words.data() + row * depth, depth}; }
  void add(std::span<const Mask> row) { words.insert(words.end(), row.begin(), row.end()); }
};

// The frame's rows, sorted so that equal ones are neighbours.
SlicedRows slice_and_sort(const Frame& frame);

// The variables on which two rows agree; the bits above the frame's width are set too.
SHOAL_PORTABLE Mask agreement(const Mask* words, std::size_t depth, std::size_t a, std::size_t b) {
  Mask differ = 0;
  for (std::size_t bit = 0; bit < depth; ++bit) differ |= words[a * depth + bit] ^ words[b * depth + bit];
  return ~differ;
}

// What turns one window into another: the rows that stay, then those that leave, then those that enter.
struct RowChange {
  SlicedRows rows;
  Row first_leaving = 0;
  Row first_entering = 0;

  [[nodiscard]] std::size_t changed() const { return rows.size() - first_leaving; }
};

// Both are sorted and of one depth. Rows are matched by content, so the change is right for any two.
RowChange row_change(const SlicedRows& before, const SlicedRows& after);

}  // namespace shoal
