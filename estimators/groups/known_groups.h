#pragma once

#include <span>
#include <vector>

#include "estimators/analysis/findings.h"
#include "estimators/groups/subset_scorer.h"

namespace shoal {

// Scores groups that the user names, in a system that has not been merged. Nothing was searched, so each
// member's tie to the others is a single test against surrogates, and the group's p is the worst of them.
std::vector<KnownGroup> score_known_groups(SubsetScorer& scorer, std::span<const Members> groups,
                                           const AnalysisOptions& options);

}  // namespace shoal
