#include "estimators/information/information_matrix.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

#include "estimators/information/combinations.h"
#include "estimators/information/information_study.h"
#include "estimators/information/pair_scan.h"
#include "estimators/significance/seeds.h"

namespace shoal {
namespace {

constexpr std::size_t kRandomTriplets = 1000;
constexpr std::size_t kMostPairsAtOnce = 1U << 20U;
constexpr std::size_t kMostSymbolsAtOnce = 1U << 22U;

void fill_pairs(const BinnableColumns& data, const InformationStudy& study, const LevelBound& bound,
                InformationMatrix& matrix) {
  const std::size_t size = data.kinds.size();
  Members everything(size);
  std::iota(everything.begin(), everything.end(), 0);
  matrix.values.assign(size * size, NAN);
  if (std::ranges::any_of(everything, [&](Variable one) { return study.has_gaps(one); }))
    matrix.rows.resize(size * size);
  if (study.corrected()) {
    matrix.errors.assign(size * size, NAN);
    matrix.bins.resize(size * size);
  }
  Terms terms = all_pairs_of(everything);
  const std::vector<Pair> pairs = std::move(terms.pairs);
  for (std::size_t done = 0; done < pairs.size();) {
    const auto batch = std::span(pairs).subspan(done, std::min(kMostPairsAtOnce, pairs.size() - done));
    terms.pairs.assign(batch.begin(), batch.end());
    for (const Estimate& estimate : study.estimate(terms, bound, "mutual information")) {
      const auto [first, second] = pairs[done++];
      const bool binned = std::max(data.kinds[first], data.kinds[second]) == BinnableColumns::Kind::binned;
      for (const std::size_t place : {first * size + second, second * size + first}) {
        matrix.values[place] = estimate.bits;
        if (!matrix.rows.empty()) matrix.rows[place] = static_cast<Count>(estimate.rows);
        if (!study.corrected()) continue;
        matrix.errors[place] = estimate.error;
        matrix.bins[place] = binned ? static_cast<std::uint8_t>(estimate.bins) : 0;
      }
    }
  }
}

// Tests the variables' own coding. A level chosen for each pair would have to be chosen for each surrogate
// too.
void test_pairs(const BinnableColumns& data, const AnalysisOptions& analysis, Backend& backend,
                const Progress& progress, InformationMatrix& matrix) {
  const std::size_t size = data.kinds.size();
  matrix.alpha = analysis.structure.alpha;
  for (const double bits : matrix.values) matrix.p.push_back(std::isnan(bits) ? NAN : 1);
  if (size < 2 || data.rows == 0) return;

  // Once cases are in a random order, rotating a column shuffles it.
  std::vector<Row> order(data.rows);
  std::iota(order.begin(), order.end(), 0);
  if (!data.ordered) Random(seed_for(analysis.seed, RandomStream::case_order)).shuffle(order);
  std::vector<Symbols> signals;
  std::vector<bool> revisits;
  for (Variable variable = 0; variable < size; ++variable) {
    const Symbols& signal = signals.emplace_back(picked(data.symbols(variable, 0), order));
    revisits.push_back(revisits_a_symbol(make_column(picked(signal, present_rows(signal)))));
  }

  PairScan scan(
      {.signals = size,
       .rows = data.rows,
       .gaps = Gaps::stay,
       .target = [&](Variable signal) { return Side{signals[signal], {}}; },
       .source = [&](Variable signal, std::size_t /*delay*/) { return signals[signal]; }},
      {.count = surrogates_for(matrix.alpha), .seed = seed_for(analysis.seed, RandomStream::pair_surrogates)},
      backend);
  const auto wanted = [&](Variable from, Variable to) {
    return from > to && (revisits[from] || revisits[to]) && !std::isnan(matrix.values[from * size + to]);
  };
  scan.measure(
      wanted, 1, [](const PairTest& /*test*/, double /*bits*/) {},
      [&](double done) { progress("testing pairs", done); });
  for (const auto& [test, p] : scan.significant(1))
    matrix.p[test.from * size + test.to] = matrix.p[test.to * size + test.from] = p;
}

// The multi-information of each list of variables, as the sum of what each shares with those after it.
// All of a list's terms use the rows where it is complete.
std::vector<double> chain_rule(const InformationStudy& study, std::span<const Members> chains,
                               const LevelBound& bound) {
  std::vector<double> totals;
  while (totals.size() < chains.size()) {
    Terms terms;
    std::map<Compound, std::uint32_t> numbers;
    const auto number_of = [&](const Compound& compound) {
      const auto [entry, fresh] = numbers.try_emplace(compound, numbers.size());
      if (fresh) terms.compounds.push_back(compound);
      return entry->second;
    };
    std::map<Pair, std::vector<std::size_t>> uses;  // In the order that shares most work.
    do {
      const Members& chain = chains[totals.size()];
      Members needs;
      for (auto head = chain.begin(); head + 1 < chain.end(); ++head) {
        const Pair term{number_of({{head + 1, chain.end()}, {}}), number_of({{*head}, needs})};
        uses[term].push_back(totals.size());
        if (study.has_gaps(*head)) needs.push_back(*head);
      }
      totals.push_back(0);
    } while (totals.size() < chains.size() && numbers.size() * study.rows() < kMostSymbolsAtOnce);

    for (const auto& [pair, users] : uses) terms.pairs.push_back(pair);
    auto use = uses.begin();
    for (const Estimate& estimate : study.estimate(terms, bound, "multi-information")) {
      for (const std::size_t chain : use++->second) totals[chain] += estimate.bits;
    }
  }
  return totals;
}

std::vector<Triplet> all_triplets_of(std::span<const Variable> variables) {
  std::vector<Triplet> triplets;
  for_each_combination({}, variables, 3, [&](std::span<const Variable> three) {
    triplets.push_back({.variables = {three[0], three[1], three[2]}});
  });
  return triplets;
}

std::vector<Triplet> random_triplets(Members pool, Random& random) {
  if (binomial(pool.size(), 3) <= kRandomTriplets) return all_triplets_of(pool);
  std::vector<Triplet> triplets(kRandomTriplets);
  for (Triplet& triplet : triplets) {
    for (std::size_t i = 0; i < 3; ++i) {
      std::swap(pool[i], pool[i + random.below(pool.size() - i)]);
      triplet.variables.at(i) = pool[i];
    }
    std::ranges::sort(triplet.variables);
  }
  return triplets;
}

// Fills in the orders, and returns each triplet's mean of them.
std::vector<double> measure(const InformationStudy& study, std::span<Triplet> triplets,
                            const LevelBound& bound) {
  std::vector<Members> chains;
  for (const Triplet& triplet : triplets) {
    const auto [x, y, z] = triplet.variables;
    chains.insert(chains.end(), {{x, y, z}, {y, x, z}, {z, x, y}});
  }
  const std::vector<double> totals = chain_rule(study, chains, bound);
  std::vector<double> means;
  for (Triplet& triplet : triplets) {
    std::copy_n(&totals[3 * means.size()], 3, triplet.orders.begin());
    means.push_back(triplet.bits());
  }
  return means;
}

Contrast contrast(std::span<const double> values, double random_mean) {
  const Summary summary = summarise(values);
  const auto above = std::ranges::count_if(values, [&](double value) { return value > random_mean; });
  return {summary.mean, random_mean, static_cast<double>(above) / static_cast<double>(summary.count)};
}

void fill_modules(std::span<const Members> modules, std::size_t size, InformationStudy& study,
                  InformationMatrix& matrix) {
  const auto pairs_among = [&](std::span<const Variable> variables) {
    std::vector<double> values;
    for_each_combination({}, variables, 2, [&](std::span<const Variable> two) {
      values.push_back(matrix.values[two[0] * size + two[1]]);
    });
    return values;
  };
  const LevelBound bound = study.find_bound(2);
  if (study.corrected() && study.any_binned()) matrix.triplet_bound = bound.bins;
  std::vector<Triplet> drawn = random_triplets(study.varying(), study.random());
  const double random_triplet = summarise(measure(study, drawn, bound)).mean;
  const double random_pair = summarise(pairs_among(study.varying())).mean;
  for (const Members& variables : modules) {
    ModuleInformation& module = matrix.modules.emplace_back();
    module.variables = variables;
    module.triplets = all_triplets_of(variables);
    module.of_pairs = contrast(pairs_among(variables), random_pair);
    module.of_triplets = contrast(measure(study, module.triplets, bound), random_triplet);
    if (variables.size() <= 3) {
      module.multi_information = variables.size() == 3 ? module.of_triplets.mean : module.of_pairs.mean;
    } else if (!study.corrected()) {
      module.multi_information = chain_rule(study, {&variables, 1}, bound).front();
    }
  }
}

}  // namespace

double Triplet::spread() const { return std::ranges::max(orders) - std::ranges::min(orders); }

InformationMatrix information_matrix(const BinnableColumns& data, std::span<const Members> modules,
                                     const NetworkOptions& options, const AnalysisOptions& analysis,
                                     ExecutionContext& context) {
  constexpr double kTablesOfCorrectedPair = 300;
  const double work = binomial(data.kinds.size(), 2) * static_cast<double>(data.rows) *
                      (options.estimator == Estimator::corrected ? kTablesOfCorrectedPair : 1);
  InformationMatrix matrix;
  context.backend_used = context.engine.run(work, [&](Backend& backend) {
    matrix = {};
    InformationStudy study(data, options, seed_for(analysis.seed, RandomStream::information), backend,
                           context.progress);
    const LevelBound bound = study.find_bound(1);
    fill_pairs(data, study, bound, matrix);
    if (study.corrected()) {
      if (study.any_binned()) matrix.pair_bound = bound.bins;
      matrix.verification = study.verify(matrix.values, bound);
      test_pairs(data, analysis, backend, context.progress, matrix);
    }
    if (!modules.empty()) fill_modules(modules, data.kinds.size(), study, matrix);
  });
  return matrix;
}

}  // namespace shoal
