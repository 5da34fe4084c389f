#include "kernels/sliced_rows.h"

#include <algorithm>
#include <bit>
#include <numeric>

namespace shoal {

SlicedRows slice_and_sort(const Frame& frame) {
  SlicedRows sliced;
  for (const Column& column : frame) {
    sliced.depth = std::max<std::size_t>(sliced.depth, std::bit_width(column.alphabet - 1));
  }
  const std::size_t rows = row_count(frame);
  sliced.words.resize(rows * sliced.depth);
  for (std::size_t variable = 0; variable < frame.size(); ++variable) {
    for (std::size_t bit = 0; bit < sliced.depth; ++bit) {
      for (std::size_t row = 0; row < rows; ++row) {
        sliced.words[row * sliced.depth + bit] |= (frame[variable].symbols[row] >> bit & 1U) << variable;
      }
    }
  }
  std::vector<Row> order(rows);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order,
                    [&](Row a, Row b) { return std::ranges::lexicographical_compare(sliced[a], sliced[b]); });
  SlicedRows sorted{sliced.depth, {}};
  sorted.words.reserve(sliced.words.size());
  for (const Row row : order) sorted.add(sliced[row]);
  return sorted;
}

RowChange row_change(const SlicedRows& before, const SlicedRows& after) {
  RowChange change{{after.depth, {}}};
  SlicedRows leaving{after.depth, {}};
  SlicedRows entering{after.depth, {}};
  std::size_t old_row = 0;
  std::size_t new_row = 0;
  while (old_row < before.size() && new_row < after.size()) {
    if (std::ranges::equal(before[old_row], after[new_row])) {
      change.rows.add(before[old_row++]);
      ++new_row;
    } else if (std::ranges::lexicographical_compare(before[old_row], after[new_row])) {
      leaving.add(before[old_row++]);
    } else {
      entering.add(after[new_row++]);
    }
  }
  while (old_row < before.size()) leaving.add(before[old_row++]);
  while (new_row < after.size()) entering.add(after[new_row++]);
  change.first_leaving = static_cast<Row>(change.rows.size());
  change.rows.add(leaving.words);
  change.first_entering = static_cast<Row>(change.rows.size());
  change.rows.add(entering.words);
  return change;
}

}  // namespace shoal
