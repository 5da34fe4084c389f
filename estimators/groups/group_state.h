#pragma once

#include <cstddef>

#include "kernels/frame.h"
#include "kernels/subsets.h"

namespace shoal {

// Two groups of this many states still leave a few rows for each cell of their table.
std::size_t states_for_ties(std::size_t rows);

// A group as one variable of at most `most_states` symbols. Its commonest joint states are kept, and each
// other state joins the kept one that differs from it in the fewest members. Without this, nearly every
// row of a large group would be unique, and no tie or flow to anything else could show.
Column coarse_state(const Frame& frame, const Members& members, const Column& joint, std::size_t most_states);

}  // namespace shoal
