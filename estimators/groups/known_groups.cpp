#include "estimators/groups/known_groups.h"

#include <algorithm>

#include "estimators/groups/group_state.h"
#include "estimators/significance/familywise_test.h"
#include "estimators/significance/seeds.h"

namespace shoal {

std::vector<KnownGroup> score_known_groups(SubsetScorer& scorer, std::span<const Members> groups,
                                           const AnalysisOptions& options) {
  System& system = scorer.system();
  std::vector<KnownGroup> scored;
  for (const Members& members : groups) {
    const auto size = static_cast<Variable>(members.size());
    Frame ties;  // What each member is tied to, then the members.
    Subsets pairs;
    for (Variable i = 0; i < size; ++i) {
      Members others = members;
      others.erase(others.begin() + i);
      ties.push_back(
          coarse_state(system.frame(), others, system.table(others).cells, states_for_ties(system.rows())));
      pairs.add({i, size + i});
    }
    for (const Variable member : members) ties.push_back(system.frame()[member]);
    const Surrogates surrogates{surrogates_for(options.structure.alpha),
                                seed_for(options.seed, RandomStream::group_surrogates), size};
    const std::vector<Sum> sums = system.backend().load(ties, surrogates)->sums(pairs);

    Subsets whole;
    whole.add(members);
    Candidate candidate = scorer.candidates(whole).front();
    KnownGroup& group = scored.emplace_back();
    for (Variable i = 0; i < size; ++i) {
      const auto copies = std::span(sums).subspan(i * surrogates.copies(), surrogates.copies());
      const auto reaching = std::ranges::count_if(copies, [&](Sum sum) { return sum >= copies.front(); });
      const double p = static_cast<double>(reaching) / static_cast<double>(copies.size());
      if (p > options.structure.alpha) group.loose.push_back(members[i]);
      candidate.p = std::max(candidate.p.value_or(0), p);
    }
    group.subset = scorer.describe(candidate, SubsetScorer::Figures::all);
  }
  return scored;
}

}  // namespace shoal
