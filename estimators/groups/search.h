#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "estimators/analysis/analysis.h"
#include "estimators/groups/search_plan.h"
#include "estimators/groups/subset_scorer.h"

namespace shoal {

// Ranks the proper subsets of a system as it stands, by its index.
class SubsetSearch {
 public:
  virtual ~SubsetSearch() = default;

  // The best that no survivor removes, best first.
  virtual std::vector<Candidate> best(std::size_t count, std::span<const Candidate> survivors) = 0;
  // Adds what it has scored.
  virtual void add_to(Coverage& coverage) const = 0;

  // The sieve's first survivors.
  std::vector<Candidate> sieved(std::size_t count);
};

// The system must not be merged while the search lives.
std::unique_ptr<SubsetSearch> start_search(SubsetScorer& scorer, const SearchPlan& plan,
                                           ExecutionContext& context);

}  // namespace shoal
