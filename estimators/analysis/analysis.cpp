#include "estimators/analysis/analysis.h"

#include <algorithm>
#include <numeric>

#include "estimators/flow/flow.h"
#include "estimators/groups/known_groups.h"
#include "estimators/groups/search.h"
#include "estimators/groups/search_plan.h"
#include "estimators/groups/stopping_rule.h"
#include "estimators/groups/subset_scorer.h"
#include "estimators/significance/familywise_test.h"
#include "estimators/significance/seeds.h"
#include "kernels/table_cache.h"

namespace shoal {
namespace {

bool rows_all_differ(System& system) {
  constexpr double kNearlyAll = 0.95;
  return static_cast<double>(system.table(system.places()).counts.size()) >
         kNearlyAll * static_cast<double>(system.rows());
}

// Once cases are in a random order, rotating a column shuffles it.
Frame shuffled_cases(const Frame& frame, std::uint64_t seed) {
  std::vector<Row> order(row_count(frame));
  std::iota(order.begin(), order.end(), 0);
  Random(seed_for(seed, RandomStream::case_order)).shuffle(order);
  return select_rows(frame, order);
}

// The iterated sieve: merge the best accepted subset into one variable, and start again.
Findings find_groups(const Observations& window, const SearchPlan& plan, const AnalysisOptions& options,
                     const Calibration* reused, Backend& backend, ExecutionContext& context) {
  const StructureOptions& structure = options.structure;
  const bool calibrated = structure.stop == Stop::calibrated;
  SubsetScorer scorer(options.ordered ? window.frame : shuffled_cases(window.frame, options.seed), backend,
                      structure.index, options.seed);
  System& system = scorer.system();
  Findings findings;
  if (rows_all_differ(system)) findings.caveats.push_back(Caveat::rows_all_differ);
  findings.known = score_known_groups(scorer, window.known, options);
  const auto rule = calibrated ? calibrated_rule(scorer, plan, options, reused, context.progress)
                               : threshold_rule(scorer, plan, options, context);
  std::vector<Candidate> survivors = rule->survivors(std::max<std::size_t>(structure.subsets, 1));
  for (std::size_t i = 0; i < std::min(structure.subsets, survivors.size()); ++i) {
    findings.subsets.push_back(scorer.describe(survivors[i], SubsetScorer::Figures::all));
  }
  std::vector<double> integration_within(window.frame.size());  // By place.
  bool sparse = false;
  while (!survivors.empty()) {
    const Members& places = survivors.front().places;
    Group& group = findings.groups.emplace_back();
    group.subset = scorer.describe(survivors.front(), SubsetScorer::Figures::all);
    group.total_integration = group.subset.integration;
    for (const Variable& part : places) {
      group.parts.push_back(system.variables({&part, 1}));
      group.total_integration += integration_within[part];
    }
    const Variable merged = scorer.merge(places);
    integration_within[merged] = group.total_integration;
    sparse = sparse || system.frame()[merged].alphabet > system.rows() / 2;
    if (system.places().size() == 1) break;
    rule->merged(places);
    survivors = rule->survivors(1);
  }
  if (sparse) findings.caveats.push_back(Caveat::sparse_groups);
  rule->add_to(findings);
  return findings;
}

}  // namespace

Findings analyze(const Observations& window, const AnalysisOptions& options, ExecutionContext& context,
                 const Calibration* reused) {
  context.backend_used = "cpu";
  if (window.frame.size() < 2) return {};
  const SearchPlan plan =
      options.structure.stop == Stop::calibrated
          ? plan_calibrated(window.frame, options.structure, context.engine.tables().budget())
          : plan_ranking(window.frame, options.structure);
  require_surrogate_room(window.frame, options, plan, context.engine.tables().budget());
  Findings findings;
  const auto copies = static_cast<double>(surrogates_for(options.structure.alpha) + 1);
  const double work = reused != nullptr ? plan.work * kScreeningCopies / copies : plan.work;
  context.backend_used = context.engine.run(work, [&](Backend& backend) {
    findings = find_groups(window, plan, options, reused, backend, context);
    if (options.ordered && options.flow.enabled)
      add_flows(window, options, reused, backend, context.progress, findings);
  });
  return findings;
}

Ranking rank(const Frame& frame, const AnalysisOptions& options, const RankOptions& wanted,
             ExecutionContext& context) {
  context.backend_used = "cpu";
  if (frame.size() < 3) return {};
  const SearchPlan plan = plan_ranking(frame, options.structure);
  Ranking ranking;
  context.backend_used = context.engine.run(plan.work, [&](Backend& backend) {
    ranking = {};
    SubsetScorer scorer(frame, backend, options.structure.index, options.seed);
    const auto search = start_search(scorer, plan, context);
    for (const Candidate& candidate :
         wanted.sieve ? search->sieved(wanted.top) : search->best(wanted.top, {})) {
      ranking.subsets.push_back(scorer.describe(candidate, SubsetScorer::Figures::of_index));
    }
    ranking.coverage = {.search = plan.search, .max_size = plan.complete_size};
    search->add_to(ranking.coverage);
    if (rows_all_differ(scorer.system())) ranking.caveats.push_back(Caveat::rows_all_differ);
  });
  return ranking;
}

}  // namespace shoal
