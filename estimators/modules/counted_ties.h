#pragma once

#include <vector>

#include "estimators/groups/subset_scorer.h"
#include "estimators/significance/shared_steps.h"
#include "estimators/significance/tie.h"

namespace shoal {

struct CountedTie {
  Tie tie;
  double affinity = 0;  // The correlation at which two normal variables share as much as each member adds.
};

// Of the subsets that counts have accepted in a system that has not been merged: the pairs, and the larger
// ones that are mostly more than their pairs and hold no smaller one like that, such as parities.
std::vector<CountedTie> irreducible_ties(System& system, std::vector<Candidate> accepted,
                                         const SharedSteps& steps);

}  // namespace shoal
