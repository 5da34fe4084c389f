#pragma once

#include <cstddef>

#include "estimators/findings.h"
#include "kernels/backend.h"

namespace shoal {

// A group as one variable of at most `most_states` symbols. Its commonest joint states are kept, and each
// other state joins the kept one that differs from it in the fewest members. Without this, nearly every
// transition of a large group would be unique, and no flow into or out of it could show.
Column coarse_state(const Frame& frame, const Members& members, const CountTable& joint,
                    std::size_t most_states);

}  // namespace shoal
