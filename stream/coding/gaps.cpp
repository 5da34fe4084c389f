#include "stream/coding/gaps.h"

#include <algorithm>

#include "kernels/random.h"

namespace shoal {

std::vector<Row> rows_to_analyse(std::size_t rows, std::span<CodedSignal> signals) {
  std::vector<std::size_t> present(rows);
  std::size_t usable = 0;
  for (const CodedSignal& signal : signals) {
    if (signal.unusable) continue;
    ++usable;
    for (std::size_t row = 0; row < rows; ++row) present[row] += signal.symbols[row] != kAbsent ? 1 : 0;
  }
  std::vector<Row> kept;
  for (Row row = 0; row < rows; ++row) {
    if (usable == 0 || 2 * present[row] > usable) kept.push_back(row);
  }
  for (CodedSignal& signal : signals) {
    if (signal.unusable || !has_gaps(signal.symbols)) continue;
    const std::size_t values = present_rows(picked(signal.symbols, kept)).size();
    if (3 * values <= kept.size()) signal.unusable = Unusable::too_many_gaps;
  }
  return kept;
}

Symbols with_gaps_filled(Symbols symbols, std::uint64_t seed, std::uint64_t first) {
  if (!has_gaps(symbols)) return symbols;
  Symbols values = picked(symbols, present_rows(symbols));
  std::vector<Symbols> successors(bound_of(symbols));
  for (std::size_t i = 1; i < values.size(); ++i) successors[values[i - 1]].push_back(values[i]);
  // In order, so that one draw picks the same symbol from the slightly different pools of two windows.
  std::ranges::sort(values);
  for (Symbols& pool : successors) std::ranges::sort(pool);
  for (std::size_t row = 0; row < symbols.size(); ++row) {
    if (symbols[row] != kAbsent) continue;
    const bool follows = row > 0 && !successors[symbols[row - 1]].empty();
    const Symbols& pool = follows ? successors[symbols[row - 1]] : values;
    symbols[row] = pool[Random(seed, first + row).below(pool.size())];
  }
  return symbols;
}

}  // namespace shoal
