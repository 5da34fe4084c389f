#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "estimators/analysis/analysis.h"
#include "estimators/groups/search_plan.h"
#include "estimators/groups/subset_scorer.h"
#include "estimators/significance/shared_steps.h"

namespace shoal {

// Decides, round by round, what the iterated sieve may merge.
class StoppingRule {
 public:
  virtual ~StoppingRule() = default;

  // The sieve's first survivors among the subsets that the rule accepts. None means stop.
  // The whole system is accepted only when no smaller subset is.
  virtual std::vector<Candidate> survivors(std::size_t count) = 0;
  // Called after the scorer has merged these places.
  virtual void merged(const Members& places) = 0;

  // What it covered, and what later windows may reuse.
  virtual void add_to(Findings& findings) const = 0;
};

// The papers' rule: accept a subset whose index is above a threshold. It finds groups in noise.
std::unique_ptr<StoppingRule> threshold_rule(SubsetScorer& scorer, const SearchPlan& plan,
                                             const AnalysisOptions& options, ExecutionContext& context);

// Accept a subset whose weakest split beats the best subset of nearly every surrogate system.
class CalibratedRule : public StoppingRule {
 public:
  // All that beat chance among the subsets scored so far, whether or not shared steps explain them.
  virtual std::vector<Candidate> significant() = 0;
};

// `share` is the part of alpha that it may spend.
std::unique_ptr<CalibratedRule> calibrated_rule(SubsetScorer& scorer, const SearchPlan& plan,
                                                const AnalysisOptions& options, double share,
                                                const SharedSteps& steps, const Calibration* reused,
                                                const Progress& progress);

}  // namespace shoal
