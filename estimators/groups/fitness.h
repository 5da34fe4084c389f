#pragma once

#include <cstddef>
#include <cstdint>
#include <memory_resource>
#include <span>
#include <unordered_map>
#include <vector>

#include "estimators/groups/best_subsets.h"
#include "estimators/groups/hyress.h"
#include "estimators/groups/subset_scorer.h"

namespace shoal {

// A heuristic search's view of a system: it scores subsets in batches, each once, within a budget, and
// remembers the best. A subset here lists positions in System::places(), ascending.
class Fitness {
 public:
  Fitness(SubsetScorer& scorer, const HyressOptions& options, const Progress& progress);

  [[nodiscard]] std::size_t variables() const { return frequencies_.size(); }
  [[nodiscard]] std::size_t largest() const { return options_.largest; }

  // Unfit where a subset's size is out of range or the budget has run out.
  static constexpr Merit kUnfit{Standing::undefined, -HUGE_VAL};
  std::vector<Merit> of(std::span<const Members> subsets);

  // Lets this share of the whole budget be spent.
  void allow(double share) {
    allowed_ = static_cast<std::uint64_t>(std::ceil(share * static_cast<double>(options_.evaluations)));
  }
  [[nodiscard]] std::uint64_t left() const { return allowed_ > evaluated() ? allowed_ - evaluated() : 0; }
  [[nodiscard]] std::uint64_t evaluated() const { return merits_.size(); }

  // The best so far, of any size.
  std::vector<Members> best();
  std::vector<Candidate> results() { return results_.ranked(); }
  [[nodiscard]] Members positions_of(const Members& places) const;

  // How many evaluated subsets held each variable, and had each size.
  [[nodiscard]] const std::vector<double>& frequencies() const { return frequencies_; }
  [[nodiscard]] const std::vector<double>& cardinalities() const { return cardinalities_; }

 private:
  SubsetScorer& scorer_;
  HyressOptions options_;
  const Progress& progress_;
  std::uint64_t allowed_ = 0;
  std::pmr::monotonic_buffer_resource arena_;
  // By a 64-bit hash. Were two ever to collide, the search would only pass over one subset.
  std::pmr::unordered_map<std::uint64_t, Merit> merits_{&arena_};
  BestSubsets memory_;
  BestSubsets results_;
  std::vector<double> frequencies_;
  std::vector<double> cardinalities_;
};

}  // namespace shoal
