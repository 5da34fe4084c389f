#include "kernels/backend.h"

#include <limits>

namespace shoal {

CountTable table_of_labels(std::span<const Symbol> labels, std::size_t label_bound) {
  constexpr Symbol kUnseen = std::numeric_limits<Symbol>::max();
  std::vector<Symbol> cell_of(label_bound, kUnseen);
  CountTable table;
  table.cells.symbols.reserve(labels.size());
  for (const Symbol label : labels) {
    Symbol& cell = cell_of[label];
    if (cell == kUnseen) {
      cell = table.cells.alphabet++;
      table.counts.push_back(0);
    }
    ++table.counts[cell];
    table.cells.symbols.push_back(cell);
  }
  return table;
}

}  // namespace shoal
