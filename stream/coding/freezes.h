#pragma once

#include <vector>

#include "stream/window/window.h"

namespace shoal {

// For each of the signals, the rows at which it repeats its last value at the same moments as another does.
std::vector<std::vector<Row>> find_shared_freezes(std::span<const Signal* const> signals, Breaks breaks);

}  // namespace shoal
