#include "estimators/ranks/rank_test.h"

#include <oneapi/tbb/parallel_for.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>
#include <utility>

#include "estimators/information/combinations.h"
#include "estimators/ranks/normal_scores.h"

namespace shoal {
namespace {

constexpr std::size_t kLags = 32;       // Of the memory that an autoregression leaves.
constexpr std::size_t kFewestRows = 20;  // With fewer, a correlation is far from normal.

// A signal, or several pooled, with what decides how far its correlation with a stranger scatters.
struct Sample {
  Series values;
  Series squares = values;
  Series memory{};

  Sample(Series series, bool ordered) : values(std::move(series)) {
    for (double& value : squares) value *= value;
    if (ordered) memory = autocorrelations(values, kLags);
  }
};

// The variance of a correlation grows with the memory that both have (Bartlett, 1935), and where both are large
// in the same few rows. So k coincidences of rare events score about the root of k, and no more.
// Otherwise the score is the root of the likelihood ratio, which is nearly normal even over few rows.
double standard_score(const Sample& a, const Sample& b, double correlation) {
  const auto rows = static_cast<double>(a.values.size());
  const double squared = correlation * correlation;
  const double from_memory = 1 + 2 * kLags * mean_product(a.memory, b.memory);
  const double scatter_of_bursts = std::sqrt(8 / rows);  // Between normal series, which have none.
  const double from_bursts = mean_product(a.squares, b.squares) - 2 * squared - scatter_of_bursts;
  const double explained = std::min(squared / std::max(from_bursts, 1.0), 1 - 1e-9);
  return std::sqrt(std::max(0.0, rows / std::max(from_memory, 1.0) - 3) * -std::log1p(-explained));
}

class RankTester {
 public:
  RankTester(std::span<const Series> innovations, const SharedSteps& steps, bool ordered, double alpha)
      : innovations_(innovations), steps_(steps), ordered_(ordered), alpha_(alpha) {
    for (Variable variable = 0; variable < innovations.size(); ++variable) {
      if (innovations[variable].size() >= kFewestRows) graded_.push_back(variable);
    }
    tests_ = binomial(graded_.size(), 2);
    result_.correlations.assign(innovations.size(), Series(innovations.size()));
  }

  RankTest run() && {
    test_pairs();
    for (std::set<Members> tested; test_pools(tested);) {
    }
    return std::move(result_);
  }

 private:
  [[nodiscard]] double p_of(double z) const { return std::min(1.0, 2 * normal_tail(z) * tests_ / kRankShare); }

  void test_pairs() {
    std::vector<Sample> samples;
    for (const Series& series : innovations_) samples.emplace_back(series, ordered_);
    Matrix scores = result_.correlations;
    tbb::parallel_for(std::size_t{0}, graded_.size(), [&](std::size_t i) {
      const Variable b = graded_[i];
      for (const Variable a : std::span(graded_).first(i)) {
        const double correlation = mean_product(innovations_[a], innovations_[b]);
        result_.correlations[a][b] = result_.correlations[b][a] = correlation;
        scores[a][b] = standard_score(samples[a], samples[b], correlation);
      }
    });
    double best = 0;
    for_each_combination({}, graded_, 2, [&](std::span<const Variable> pair) {
      const double z = scores[pair[0]][pair[1]];
      const double p = p_of(z);
      const bool refused = p <= alpha_ && !add_tie({pair[0], pair[1]}, p);
      if (z <= best) return;
      best = z;
      result_.nearest = {.variables = {pair[0], pair[1]}, .p = p, .shared_steps = refused};
    });
  }

  // Returns whether it found a tie. Pools that have been tested against each other are not tested again.
  bool test_pools(std::set<Members>& tested) {
    const std::size_t known = result_.ties.size();
    if (known == 0) return false;
    const std::vector<Members> pools = connected_sets(innovations_.size(), result_.ties);
    std::vector<Sample> samples;
    std::vector<bool> is_new;
    for (const Members& pool : pools) {
      samples.emplace_back(pooled(innovations_, pool), ordered_);
      is_new.push_back(pool.size() > 1 && tested.insert(pool).second);
    }
    for (std::size_t b = 0; b < pools.size(); ++b) {
      for (std::size_t a = 0; a < b; ++a) {
        if (!is_new[a] && !is_new[b]) continue;
        const double correlation = mean_product(samples[a].values, samples[b].values);
        const double p = p_of(standard_score(samples[a], samples[b], correlation));
        if (p <= alpha_) add_tie(closest_pair(pools[a], pools[b]), p);
      }
    }
    return result_.ties.size() > known;
  }

  [[nodiscard]] Members closest_pair(const Members& some, const Members& others) const {
    Members closest;
    double highest = -1;
    for (const Variable a : some) {
      for (const Variable b : others) {
        if (std::abs(result_.correlations[a][b]) <= highest) continue;
        highest = std::abs(result_.correlations[a][b]);
        closest = {std::min(a, b), std::max(a, b)};
      }
    }
    return closest;
  }

  bool add_tie(Members pair, double p) {
    if (steps_.explain(pair)) return false;
    result_.ties.push_back({.variables = std::move(pair), .p = p});
    return true;
  }

  std::span<const Series> innovations_;
  const SharedSteps& steps_;
  bool ordered_;
  double alpha_;
  Members graded_;
  double tests_ = 0;
  RankTest result_;
};

}  // namespace

RankTest test_ranks(std::span<const Series> innovations, const SharedSteps& steps, bool ordered, double alpha) {
  return RankTester(innovations, steps, ordered, alpha).run();
}

}  // namespace shoal
