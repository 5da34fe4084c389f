#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "estimators/watch/reading.h"

namespace shoal::watch {

// Splits signals into panels of at most kWidestPanel, keeping together those that move together in their
// first rows. Each panel lists its signals in ascending order.
std::vector<std::vector<std::size_t>> partition_into_panels(std::span<const Series> first_rows);

}  // namespace shoal::watch
