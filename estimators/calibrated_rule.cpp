#include <algorithm>
#include <cmath>

#include "estimators/combinations.h"
#include "estimators/group_state.h"
#include "estimators/peaks.h"
#include "estimators/sieve.h"
#include "estimators/stopping_rule.h"
#include "estimators/streams.h"

namespace shoal {
namespace {

constexpr double kRowsPerCell = 4;              // With fewer, a test has little power.
constexpr std::size_t kMostAccepted = 100'000;  // Held at once, strongest first; the rest wait for a rescan.

// A column that only ever steps on to new symbols, such as a mode that changes once, is a single trend.
// Any two trends look tied, and no surrogate can show otherwise, so they are left untested.
bool revisits_a_symbol(const Column& column) {
  std::size_t runs = 1;
  for (std::size_t row = 1; row < column.symbols.size(); ++row)
    runs += column.symbols[row] != column.symbols[row - 1] ? 1 : 0;
  return runs > column.alphabet;
}

class CalibratedRule final : public StoppingRule {
 public:
  CalibratedRule(Judge& judge, const SearchPlan& plan, const AnalysisOptions& options,
                 const Progress& progress)
      : judge_(judge),
        system_(judge.system()),
        plan_(plan),
        alpha_(options.structure.alpha),
        progress_(progress),
        surrogates_{surrogates_for(alpha_), seed_for(options.seed, Stream::group_surrogates)},
        window_(system_.backend().load(system_.frame(), surrogates_)),
        input_(system_.frame()),
        is_group_(input_.size()),
        peaks_(surrogates_.copies(), kMostAccepted) {
    for (const Column& column : input_) {
      alphabets_.push_back(column.alphabet);
      revisits_.push_back(revisits_a_symbol(column));
    }
    scan({});
  }

  std::vector<Candidate> survivors(std::size_t count) override {
    std::vector<Candidate> candidates = accepted();
    if (candidates.empty() && peaks_.may_have_lost(alpha_)) {
      peaks_ = Peaks(surrogates_.copies(), kMostAccepted);
      scan({});
      candidates = accepted();
    }
    if (candidates.size() > 1) {
      std::erase_if(candidates,
                    [&](const Candidate& one) { return one.places.size() == system_.places().size(); });
    }
    const auto better = [](const Candidate& a, const Candidate& b) { return outranks(a, b); };
    if (count == 1 && !candidates.empty()) return {std::ranges::min(candidates, better)};
    std::ranges::sort(candidates, better);
    std::vector<Candidate> survivors;
    sieve(candidates, count, survivors);
    return survivors;
  }

  // Subsets without the new group keep their scores, for the data and the surrogates alike.
  void merged(const Members& places) override {
    const Variable group = places.front();
    is_group_[group] = true;
    // Two groups together then still have a few rows for each cell.
    const auto most_states = static_cast<std::size_t>(std::lround(std::sqrt(most_cells())));
    const Column state = coarse_state(input_, system_.variables({&group, 1}), system_.frame()[group],
                                      std::max<std::size_t>(most_states, 8));
    alphabets_[group] = state.alphabet;
    window_->replace(group, state);
    peaks_.drop(places);
    scan({group});
  }

  [[nodiscard]] std::uint64_t evaluated() const override { return evaluated_; }

 private:
  [[nodiscard]] double most_cells() const { return static_cast<double>(system_.rows()) / kRowsPerCell; }

  // If it holds for a subset it holds for its parts, whose sums the weakest split needs.
  [[nodiscard]] bool worth_scoring(std::span<const Variable> subset) const {
    if (subset.size() <= 2) return true;
    if (subset.size() <= plan_.complete_size &&
        (plan_.complete_with_groups ||
         std::ranges::none_of(subset, [&](Variable place) { return is_group_[place]; }))) {
      return true;
    }
    double cells = 1;
    for (const Variable place : subset) cells *= alphabets_[place];
    return cells <= most_cells();
  }

  // Scores the subsets that hold `fixed`, smallest first.
  void scan(const Members& fixed) {
    Members pool;
    std::ranges::set_difference(system_.places(), fixed, std::back_inserter(pool));
    std::erase_if(pool, [&](Variable place) { return !revisits_[place]; });
    double total = 0;
    for (std::size_t size = 1; size <= plan_.supported_size; ++size)
      total += binomial(pool.size(), size - fixed.size());
    double visited = 0;
    Subsets batch;
    const auto flush = [&] {
      score(batch);
      batch.clear();
      progress_(fixed.empty() ? "testing subsets" : "merging groups", visited / total);
    };
    for (std::size_t size = 1; size <= plan_.supported_size; ++size) {
      for_each_combination(fixed, pool, size - fixed.size(), [&](std::span<const Variable> subset) {
        ++visited;
        if (worth_scoring(subset)) batch.add(subset);
        if (batch_size_.reached_by(batch.size())) {
          flush();
          batch_size_.grow();
        }
      });
      if (!batch.empty()) flush();
    }
  }

  void score(const Subsets& batch) {
    for (const Hit& hit : window_->scan_splits(batch, plan_.supported_size, peaks_.cutoffs())) {
      Members members(batch[hit.item].begin(), batch[hit.item].end());
      std::ranges::sort(members);
      peaks_.add(hit.copy, hit.z, std::move(members));
    }
    peaks_.raise_cutoffs();
    if (batch[0].size() > 1) evaluated_ += batch.size();
  }

  std::vector<Candidate> accepted() {
    const std::vector<Peaks::Significant> significant = peaks_.significant(alpha_);
    Subsets unmeasured;
    for (const auto& [peak, p] : significant) {
      if (!peak->information) unmeasured.add(peak->members);
    }
    const std::vector<Information> measured = system_.measure(unmeasured);
    auto next = measured.begin();
    std::vector<Candidate> candidates;
    for (const auto& [peak, p] : significant) {
      const Information& information =
          peak->information ? *peak->information : peak->information.emplace(*next++);
      candidates.push_back({peak->members, information, judge_.merit(information, peak->members.size()), p});
    }
    return candidates;
  }

  Judge& judge_;
  System& system_;
  SearchPlan plan_;
  double alpha_;
  const Progress& progress_;
  Surrogates surrogates_;
  std::unique_ptr<Window> window_;
  Frame input_;
  std::vector<bool> is_group_;  // By place.
  std::vector<bool> revisits_;
  std::vector<Symbol> alphabets_;  // By place, as tested.
  Peaks peaks_;
  BatchSize batch_size_{system_.rows() * surrogates_.copies()};
  std::uint64_t evaluated_ = 0;
};

}  // namespace

std::unique_ptr<StoppingRule> calibrated_rule(Judge& judge, const SearchPlan& plan,
                                              const AnalysisOptions& options, Workplace& place) {
  return std::make_unique<CalibratedRule>(judge, plan, options, place.progress);
}

}  // namespace shoal
