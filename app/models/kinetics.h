#pragma once

#include <functional>
#include <vector>

namespace shoal {

using Concentrations = std::vector<double>;

// Writes each concentration's change per second.
using RateLaw = std::function<void(const Concentrations& now, Concentrations& change)>;

// Moves `state` on, by Dormand-Prince steps whose error is held near 1e-10.
void advance(Concentrations& state, const RateLaw& law, double seconds);

}  // namespace shoal
