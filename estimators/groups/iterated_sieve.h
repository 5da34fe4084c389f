#pragma once

#include "estimators/analysis/analysis.h"
#include "estimators/drivers/beyond_drivers.h"
#include "estimators/groups/search_plan.h"
#include "kernels/backend.h"

namespace shoal {

struct Grouping {
  Findings findings;  // All but the flows.
  BeyondDrivers beyond;
};

// Merges a subset into one variable, and starts again, until the stopping rule accepts none. The papers' rule
// merges the best subset each time. The calibrated rule first merges the hierarchy that the ties among single
// variables give, and then goes on in the same way with whatever only shows between groups.
Grouping find_groups(const Observations& window, const SearchPlan& plan, const AnalysisOptions& options,
                     const Calibration* reused, Backend& backend, ExecutionContext& context);

}  // namespace shoal
