#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "app/models/model.h"

namespace shoal {

// Both update all nodes at once, and record runs of `steps` snapshots, of which the first is the start.

// Table 4.1 of Fiorucci's thesis, where `number` is the case, 1 to 5. Runs start at random, since the
// cliques freeze after one step.
std::unique_ptr<Model> make_boolean_network(int number, std::size_t steps, std::uint64_t seed);

// The mammalian cell cycle of table 4.2. Each run starts from a random state of the attractor, with `flips`
// nodes flipped. CycD is the input, and stays as it is.
std::unique_ptr<Model> make_cell_cycle(bool cyc_d, std::size_t flips, std::size_t steps, std::uint64_t seed);

}  // namespace shoal
