#include "estimators/groups/group_state.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "kernels/random.h"

namespace shoal {

std::size_t states_for_ties(std::size_t rows) {
  return std::max<std::size_t>(8, static_cast<std::size_t>(std::lround(std::sqrt(rows) / 2)));
}

Column coarse_state(const Frame& frame, const Members& members, const Column& joint,
                    std::size_t most_states) {
  const std::size_t states = joint.alphabet;
  if (states <= most_states) return joint;
  const std::vector<Count> counts = symbol_counts(joint);
  std::vector<Row> example(states);
  for (Row row = 0; row < joint.symbols.size(); ++row) example[joint.symbols[row]] = row;

  // Ties are scattered: the first states to appear are neighbours in time, and so alike.
  std::vector<Symbol> kept(states);
  std::iota(kept.begin(), kept.end(), 0);
  std::ranges::partial_sort(kept, kept.begin() + static_cast<std::ptrdiff_t>(most_states), std::greater{},
                            [&](Symbol state) { return std::pair(counts[state], Random::mix(state)); });
  kept.resize(most_states);

  std::vector<Symbol> kept_symbols;  // By member, then kept state.
  for (const Variable member : members) {
    for (const Symbol state : kept) kept_symbols.push_back(frame[member].symbols[example[state]]);
  }
  std::vector<Symbol> nearest(states);
  std::vector<Count> distances;
  for (Symbol state = 0; state < states; ++state) {
    distances.assign(most_states, 0);
    for (const Symbol* theirs = kept_symbols.data(); const Variable member : members) {
      const Symbol own = frame[member].symbols[example[state]];
      for (Count& distance : distances) distance += own != *theirs++ ? 1 : 0;
    }
    nearest[state] = static_cast<Symbol>(std::ranges::min_element(distances) - distances.begin());
  }
  std::vector<Symbol> symbols = joint.symbols;
  for (Symbol& symbol : symbols) symbol = nearest[symbol];
  return make_column(std::move(symbols));
}

}  // namespace shoal
