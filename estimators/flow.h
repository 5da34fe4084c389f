#pragma once

#include <optional>
#include <span>
#include <vector>

#include "estimators/analysis.h"
#include "kernels/backend.h"

namespace shoal {

// The significant flows between the top-level groups and lone variables, and between the parts of each
// group, strongest first, less those that other flows explain. Nothing if the window has too few transitions
// to tell.
std::optional<std::vector<Flow>> find_flows(const Observations& window, std::span<const Group> groups,
                                            const AnalysisOptions& options, Backend& backend,
                                            const Progress& progress);

// From two directions' transfer entropies, neither negative: 1 if all flows forward, -1 if all flows back.
double d_index(double forward, double backward);

Role role_in(std::span<const Flow> flows, const Members& variables);

}  // namespace shoal
