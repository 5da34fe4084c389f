#include <algorithm>

#include "estimators/groups/search.h"
#include "estimators/groups/stopping_rule.h"

namespace shoal {
namespace {

class ThresholdRule final : public StoppingRule {
 public:
  ThresholdRule(SubsetScorer& scorer, const SearchPlan& plan, double threshold, ExecutionContext& context)
      : scorer_(scorer), plan_(plan), threshold_(threshold), context_(context) {}

  std::vector<Candidate> survivors(std::size_t count) override {
    std::vector<Candidate> survivors;
    if (scorer_.system().places().size() > 2) {
      const auto search = start_search(scorer_, plan_, context_);
      survivors = search->sieved(count);
      search->add_to(coverage_);
    }
    std::erase_if(survivors, [&](const Candidate& candidate) {
      return !(Merit{Standing::scored, threshold_} < candidate.merit);
    });
    if (!survivors.empty() || !is_one_whole()) return survivors;
    Subsets whole;
    whole.add(scorer_.system().places());
    return scorer_.candidates(whole);
  }

  void merged(const Members& /*places*/) override {}
  void add_to(Findings& findings) const override { findings.coverage = coverage_; }

 private:
  // The whole has no rest, and so no RI or Tc. Instead each member's tie to the others must pass, by zI.
  bool is_one_whole() {
    System& system = scorer_.system();
    Subsets singles;
    for (const Variable place : system.places()) singles.add({place});
    const std::vector<Information> measured = system.measure(singles);
    const double cells = system.cells(system.places());
    for (std::size_t i = 0; i < singles.size(); ++i) {
      const double alphabet = system.cells(singles[i]);
      if (!(zi_of(measured[i].exchange, (alphabet - 1) * (cells / alphabet - 1)) > threshold_)) return false;
    }
    return true;
  }

  SubsetScorer& scorer_;
  SearchPlan plan_;
  double threshold_;
  ExecutionContext& context_;
  Coverage coverage_{plan_.search, plan_.complete_size};
};

}  // namespace

std::unique_ptr<StoppingRule> threshold_rule(SubsetScorer& scorer, const SearchPlan& plan,
                                             const AnalysisOptions& options, ExecutionContext& context) {
  return std::make_unique<ThresholdRule>(scorer, plan, options.structure.threshold, context);
}

}  // namespace shoal
