#pragma once

#include <vector>

#include "kernels/frame.h"
#include "kernels/subsets.h"

namespace shoal {

// Each pair's mutual information over the larger of its two entropies, from 0 to 1, after the Miller-Madow
// correction. Pairs come as a lower triangle: (1, 0), (2, 0), (2, 1) and so on. It is quick, and no test.
std::vector<double> normalised_information(const Frame& frame, const Members& variables);

}  // namespace shoal
