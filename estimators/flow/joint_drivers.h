#pragma once

#include <array>
#include <span>
#include <vector>

#include "estimators/flow/ends.h"
#include "estimators/flow/indirect.h"
#include "estimators/significance/calibration.h"

namespace shoal {

// Two sources that tell a target's future together, far better than they do apart.
struct JointDrivers {
  std::array<Source, 2> sources;
  Variable target = 0;
  std::array<double, 2> te{};  // Each source's, given the other.
  double p = 0;
};

// Seeks them among `siblings` in the first half of the transitions, and tests the best few on the second half
// against `null`, that of the plain flows. Each source must pass given the other. A pair of sources that both
// have `links` to a target is left alone, and so are siblings too many to search.
std::vector<JointDrivers> find_joint_drivers(std::span<const Symbols> states, Breaks breaks,
                                             std::span<const Variable> siblings,
                                             std::span<const TransferLink> links,
                                             const NullDistribution& null, const AnalysisOptions& options,
                                             Backend& backend);

}  // namespace shoal
