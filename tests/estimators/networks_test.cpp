#include <numbers>

#include "estimators/flow/transfer_matrix.h"
#include "estimators/information/information_matrix.h"
#include "estimators/information/information_study.h"
#include "estimators/information/normalised_information.h"
#include "estimators/populations/populations.h"
#include "tests/support/analyses.h"
#include "tests/support/catch.h"
#include "tests/support/definitions.h"
#include "tests/support/systems.h"

namespace shoal::testing {
namespace {

using Levels = std::vector<double>;
constexpr NetworkOptions kPlugin{.estimator = Estimator::plugin, .delay = {}};

std::vector<Symbols> with_gaps(Random& random, const Frame& frame, double chance) {
  std::vector<Symbols> signals;
  for (const Column& column : frame) {
    for (Symbol& symbol : signals.emplace_back(column.symbols))
      symbol = random.uniform() < chance ? kAbsent : symbol;
  }
  return signals;
}

Frame complete_rows(const std::vector<Symbols>& signals) {
  Frame frame(signals.size());
  for (std::size_t row = 0; row < signals.front().size(); ++row) {
    if (std::ranges::any_of(signals, [&](const Symbols& signal) { return signal[row] == kAbsent; })) continue;
    for (std::size_t i = 0; i < signals.size(); ++i) frame[i].symbols.push_back(signals[i][row]);
  }
  return frame;
}

BinnableColumns discrete(const std::vector<Symbols>& signals) {
  return {signals.front().size(), std::vector(signals.size(), BinnableColumns::Kind::discrete),
          [signals](Variable variable, std::size_t /*bins*/) { return signals[variable]; }};
}

BinnableColumns binned(const std::vector<Levels>& signals) {
  const std::size_t rows = signals.front().size();
  std::vector<Symbols> ranks;
  for (const Levels& levels : signals) {
    Symbols& rank = ranks.emplace_back();
    for (const double level : levels)
      rank.push_back(std::ranges::count_if(levels, [&](double other) { return other < level; }));
  }
  return {rows, std::vector(signals.size(), BinnableColumns::Kind::binned),
          [=](Variable variable, std::size_t bins) {
            Symbols symbols = ranks[variable];
            for (Symbol& symbol : symbols) symbol = symbol * (bins == 0 ? 3 : bins) / rows;
            return symbols;
          }};
}

// Standard normal, and correlated by `r` with `leader`.
Levels normal(Random& random, Levels leader, double r) {
  for (double& level : leader) {
    const double radius = std::sqrt(-2 * std::log(1 - random.uniform()));
    level = r * level + std::sqrt(1 - r * r) * radius * std::cos(2 * std::numbers::pi * random.uniform());
  }
  return leader;
}

InformationMatrix informations(const BinnableColumns& data, const NetworkOptions& options = {},
                               const std::vector<Members>& modules = {}) {
  ExecutionContext context{cpu_engine(), "", ignore_progress, {}};
  return information_matrix(data, modules, options, {}, context);
}

TransferMatrix transfers(const std::vector<Symbols>& signals, const NetworkOptions& network = {},
                         const AnalysisOptions& analysis = {}, const Members& given = {}) {
  ExecutionContext context{cpu_engine(), "", ignore_progress, {}};
  return transfer_matrix(signals, {}, given, network, analysis, context);
}

// Each population gives its count of kinds 0, 1, ...
std::vector<PopulationLink> linked(const std::vector<std::vector<std::uint64_t>>& populations) {
  std::vector<RecordTally> tallies;
  for (Variable population = 0; population < populations.size(); ++population) {
    for (std::size_t kind = 0; kind < populations[population].size(); ++kind) {
      tallies.insert(tallies.end(), populations[population][kind], {kind, population, 1});
    }
  }
  return link_populations(populations.size(), tallies, ignore_progress);
}

double mean_of(const InformationMatrix& matrix) { return summarise(matrix.values).mean; }

double binary_entropy(double p) { return -p * std::log2(p) - (1 - p) * std::log2(1 - p); }

}  // namespace

TEST_CASE("bare MI and multi-information equal their definitions on the rows that each has") {
  Random random(1);
  const Frame frame = joined({followers(random, noise(random, 300, 3), 3, 0.5), {noise(random, 300, 60)}});
  const std::vector<Symbols> signals = with_gaps(random, frame, GENERATE(0.0, 0.2));
  const InformationMatrix matrix = informations(discrete(signals), kPlugin, {{0, 1, 2, 3}});
  for (Variable a = 0; a < 4; ++a) {
    for (Variable b = 0; b < 4; ++b) {
      if (a == b) continue;
      const Frame pair = complete_rows({signals[a], signals[b]});
      CHECK(matrix.values[a * 4 + b] == Approx(integration(pair, {0, 1})).margin(1e-9));
      CHECK((matrix.rows.empty() ? 300 : matrix.rows[a * 4 + b]) == row_count(pair));
    }
  }
  const ModuleInformation& module = matrix.modules.at(0);
  CHECK(module.multi_information == Approx(integration(complete_rows(signals), {0, 1, 2, 3})));
  REQUIRE(module.triplets.size() == 4);
  for (const Triplet& triplet : module.triplets) {
    const auto [x, y, z] = triplet.variables;
    CHECK(triplet.bits() ==
          Approx(integration(complete_rows({signals[x], signals[y], signals[z]}), {0, 1, 2})));
    CHECK(triplet.spread() < 1e-9);
  }
}

TEST_CASE("corrected MI is zero between strangers and near the truth between relatives") {
  Random random(2);
  std::vector<Levels> signals;
  for (int pair = 0; pair < 10; ++pair) {
    signals.push_back(normal(random, Levels(200), 0));
    signals.push_back(normal(random, signals.back(), 0.8));
  }
  const InformationMatrix matrix = informations(binned(signals));
  double related = 0;
  double strangers = 0;
  for (std::size_t a = 0; a < 20; ++a) {
    for (std::size_t b = a + 1; b < 20; ++b)
      (a / 2 == b / 2 ? related : strangers) += matrix.values[a * 20 + b];
  }
  CHECK(std::abs(strangers / 180) < 0.02);
  CHECK(related / 10 == Approx(0.62).margin(0.12));  // 0.74 before binning.
  CHECK(matrix.bins[1] > 2);
  CHECK(matrix.bins[1] <= matrix.pair_bound.value());
  CHECK(matrix.pair_bound < 10);
  CHECK(matrix.errors[1] == Approx(0.05).margin(0.03));
  CHECK(std::abs(matrix.verification.value().shuffled.mean) < 0.01);
  CHECK(matrix.verification->two_thirds.count == 190);
  CHECK(matrix.verification->share_moved < 0.1);
}

TEST_CASE("discrete variables with gaps are corrected but not binned") {
  Random random(3);
  Frame frame;
  while (frame.size() < 20) frame.push_back(noise(random, 600, 5));
  const BinnableColumns data = discrete(with_gaps(random, frame, 0.4));
  const InformationMatrix matrix = informations(data);
  CHECK(mean_of(informations(data, kPlugin)) > 0.045);
  CHECK(std::abs(mean_of(matrix)) < 0.01);
  CHECK(!matrix.pair_bound);
  CHECK(matrix.bins[1] == 0);
}

TEST_CASE("memory does not pass for shared information") {
  Random random(7);
  Frame frame;
  while (frame.size() < 20) frame.push_back(sticky(random, 1000, 3, 0.05));
  const BinnableColumns data = discrete(with_gaps(random, frame, 0));
  CHECK(mean_of(informations(data, kPlugin)) > 0.04);
  CHECK(std::abs(mean_of(informations(data))) < 0.02);
}

TEST_CASE("among many strangers, the MI matrix links only the real ties") {
  constexpr std::size_t kSize = 60;
  Random random(8);
  Frame frame = followers(random, noise(random, 500, 3), 2, 0.6);
  frame.push_back(sticky(random, 500, 3, 0.3));
  frame.push_back(noisy_copy(random, frame.back(), 0.4));
  while (frame.size() < kSize) frame.push_back(sticky(random, 500, 3, frame.size() % 2 == 0 ? 1 : 0.2));
  const BinnableColumns data = discrete(with_gaps(random, frame, GENERATE(0.0, 0.1)));
  const InformationMatrix matrix = informations(data);
  std::vector<std::size_t> links;
  for (std::size_t place = 0; place < matrix.p.size(); ++place) {
    if (matrix.p[place] <= matrix.alpha) links.push_back(place);
  }
  CHECK(links == std::vector<std::size_t>{1, kSize, 2 * kSize + 3, 3 * kSize + 2});
  CHECK(std::isnan(matrix.p[0]));
  CHECK(informations(data, kPlugin).p.empty());
}

TEST_CASE("two single trends are tied only as unordered cases") {
  const Symbols step = held({{0, 1}, 2}, 100).symbols;
  BinnableColumns data = discrete({step, step});
  CHECK(informations(data).p[1] == 1);
  data.ordered = false;
  CHECK(informations(data).p[1] == 0.01);
}

TEST_CASE("normalised information is 1 for a copy, and about 0 for strangers with many symbols") {
  Random random(9);
  const Column wide = noise(random, 1000, 16);
  Column half = wide;
  for (Symbol& symbol : half.symbols) symbol /= 4;
  const Frame frame{wide, wide, noise(random, 1000, 16), make_column(half.symbols)};
  const std::vector<double> shares = normalised_information(frame, {0, 1, 2, 3});
  REQUIRE(shares.size() == 6);
  CHECK(shares[0] == Approx(1));
  CHECK(shares[1] < 0.015);  // It would be 0.04 with no correction.
  CHECK(shares[3] == Approx(0.5).margin(0.01));
  CHECK(normalised_information(frame, {2}).empty());
}

TEST_CASE("a module's triplets stand out where its pairs do not") {
  Random random(4);
  Frame frame = parity(random, 400, 3);
  while (frame.size() < 10) frame.push_back(noise(random, 400));
  const ModuleInformation module =
      informations(discrete(with_gaps(random, frame, 0)), {}, {{0, 1, 2}}).modules.at(0);
  CHECK(module.multi_information == Approx(1).margin(0.03));
  CHECK(module.triplets.at(0).spread() < 0.01);
  CHECK(module.of_triplets.random_mean == Approx(1.0 / 120).margin(0.005));
  CHECK(module.of_triplets.share_above == 1);
  CHECK(std::abs(module.of_pairs.mean) < 0.01);
}

TEST_CASE("bare transfer entropy equals its definition at any histories, delay and condition") {
  const std::size_t history = GENERATE(1, 3);
  const std::size_t source_history = GENERATE(1, 2);
  const std::size_t delay = GENERATE(1, 2);
  const bool conditioned = GENERATE(false, true);
  Random random(history);
  const Column source = sticky(random, 300, 3, 0.6);
  const std::vector<Symbols> signals = with_gaps(
      random, {source, noisy_copy(random, delayed(source, 2), 0.4), noise(random, 300)}, GENERATE(0.0, 0.05));

  std::vector<Symbols> lags;
  const auto add = [&](Variable signal, std::size_t lag) {
    Symbols& lagged = lags.emplace_back(lag, kAbsent);
    lagged.insert(lagged.end(), signals[signal].begin(), signals[signal].end() - static_cast<int>(lag));
    return static_cast<Variable>(lags.size() - 1);
  };
  Members past;
  for (std::size_t lag = 1; lag <= history; ++lag) past.push_back(add(1, lag));
  if (conditioned) past.push_back(add(2, 1));
  Members informed = past;
  for (std::size_t back = 0; back < source_history; ++back) informed.push_back(add(0, delay + back));
  const Variable future = add(1, 0);
  const auto doubt_given = [&, frame = complete_rows(lags)](Members known) {
    const double without = entropy(frame, known);
    known.push_back(future);
    return entropy(frame, known) - without;
  };
  AnalysisOptions analysis;
  analysis.flow.history = history;
  const TransferMatrix matrix =
      transfers(signals, {.estimator = Estimator::plugin, .source_history = source_history, .delay = delay},
                analysis, conditioned ? Members{2} : Members{});
  CHECK(matrix.values[1] == Approx(doubt_given(past) - doubt_given(informed)).margin(1e-9));
}

TEST_CASE("long histories of large alphabets take memory by the rows") {
  Random random(5);
  const Column source = noise(random, 3000, 2000);
  Column periodic = source;
  for (std::size_t row = 0; row < 3000; ++row) periodic.symbols[row] = row % 1000;
  AnalysisOptions analysis;
  analysis.flow.history = 8;
  const NetworkOptions network{.estimator = Estimator::plugin, .source_history = 8, .delay = {}};
  CHECK(transfers({source.symbols, periodic.symbols}, network, analysis).values[1] == 0);
  CHECK(shoal::joined({3'000'000, 7, 3'000'000, kAbsent, 7}, {5'000'000, 1, 5'000'000, 1, 2}) ==
        Symbols{2, 0, 2, kAbsent, 1});
}

TEST_CASE(
    "small tables, counted side by side, give a loaded frame's bits among gaps, surrogates and large ones") {
  constexpr std::uint32_t kTargets = 20;
  Random random(11);
  Frame frame = grouped(random, kTargets - 1, 300, 3, 0.5);
  frame.push_back(noise(random, 300, 40));
  std::vector<Symbols> signals = with_gaps(random, frame, 0.05);
  for (std::size_t i = 0; i < kTargets; i += 3) signals[i] = frame[i].symbols;
  const auto side = [&](std::size_t i) -> Side {
    if (i >= kTargets) return {signals[i - kTargets], {}};
    const Symbols& known = signals[(i + 3) % kTargets];
    return {shoal::joined(signals[i], known), known};
  };
  const auto backend = make_cpu_backend();
  const PairCounts counts(2 * kTargets, side, *backend, {4, 1, kTargets});
  std::vector<Pair> pairs;
  std::vector<Sum> one_by_one;  // A lone target is left to the loaded frame.
  for (std::uint32_t i = 0; i < kTargets * kTargets; ++i) {
    pairs.push_back({i / kTargets, kTargets + i % kTargets});
    std::ranges::copy(counts.information({&pairs.back(), 1}), std::back_inserter(one_by_one));
  }
  CHECK(counts.information(pairs) == one_by_one);
}

TEST_CASE("a window too long for its surrogates is refused, with a size that fits") {
  Random random(12);
  const std::vector<Symbols> signals{noise(random, 1'000'000, 4).symbols,
                                     noise(random, 1'000'000, 2).symbols};
  AnalysisOptions analysis;
  analysis.flow.max_delay = 100;
  CHECK_THROWS_WITH(transfers(signals, {}, analysis), ContainsSubstring("set window.size=429496 or less"));
}

TEST_CASE("the corrected matrix finds delays, and tells direct links from the rest") {
  Random random(6);
  const Column a = noise(random, 1500, 3);
  const Column b = noisy_copy(random, delayed(a, 2), 0.25);
  const Frame frame{a, b, noisy_copy(random, delayed(b, 1), 0.25), sticky(random, 1500, 3, 0.1)};
  const TransferMatrix matrix = transfers(with_gaps(random, frame, GENERATE(0.0, 0.1)));
  REQUIRE(matrix.links.size() == 3);
  CHECK((matrix.links[0].explained_by.empty() && matrix.links[1].explained_by.empty()));
  CHECK(matrix.links[2] == TransferLink{0, 2, 3, matrix.values[2], 0.01, {1}});
  CHECK(matrix.delays[1] == 2);
  // The copy is right with chance 5/6.
  CHECK(matrix.values[1] == Approx(std::log2(3) - binary_entropy(1.0 / 6) - 1.0 / 6).margin(0.08));
  CHECK(matrix.values[3] < 0.01);
  CHECK(matrix.p[3] > 0.01);
}

TEST_CASE("p-values allow for the number of pairs and delays") {
  int alarms = 0;
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    Random random(seed);
    Frame frame;
    while (frame.size() < 8) frame.push_back(sticky(random, 300, 3, 0.4));
    alarms += transfers(with_gaps(random, frame, seed % 2 == 0 ? 0 : 0.05)).links.empty() ? 0 : 1;
  }
  CHECK(alarms <= 2);
}

TEST_CASE("populations are compared by size-weighted distance") {
  const PopulationLink link = linked({{2, 2, 0}, {0, 6, 6}}).at(0);
  // Only the middle kind leaves any doubt about the population.
  CHECK(link.divergence == Approx(binary_entropy(0.25) / 2));
  CHECK(link.distance == Approx(0.5));
  CHECK(!link.directed);
  CHECK(linked({{1, 3}, {7, 21}}).at(0).distance == 0);
  CHECK(!linked({{1, 3}, {7, 21}}).at(0).directed);
  CHECK(linked({{4, 0}, {0, 4}}).empty());
}

TEST_CASE("flow runs from the population whose shared records are more concentrated") {
  CHECK(linked({{5, 5}, {9, 1}}).at(0).from == 1);
  CHECK(linked({{9, 1}, {5, 5}}).at(0).from == 0);
  // The same shared records count for less as a small part of a population.
  const PopulationLink diluted = linked({{9, 1, 90}, {5, 5}}).at(0);
  CHECK((diluted.directed && diluted.from == 1));
}

TEST_CASE("the percolation threshold is where the two main clusters meet") {
  const std::vector<PopulationLink> links{{0, 1, 0, 0.1}, {3, 4, 0, 0.2}, {1, 2, 0, 0.3},
                                          {0, 2, 0, 0.4}, {2, 3, 0, 0.5}, {4, 5, 0, 0.9}};
  CHECK(percolation_threshold(7, links) == 0.5);
  CHECK(clusters_below(7, links, 0.5) == std::vector<Members>{{0, 1, 2}, {3, 4}, {5}, {6}});
  CHECK(!percolation_threshold(2, {}));
}

}  // namespace shoal::testing
