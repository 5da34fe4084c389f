#include "estimators/flow/transfer_entropy.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

namespace shoal {

PairFamily transfer_family(const DelayEmbedding& embedding) {
  return {.signals = embedding.signals(),
          .rows = embedding.transitions(),
          .first_delay = embedding.lags().first_delay,
          .delays = embedding.lags().delays(),
          .target = [&](Variable signal) -> Side {
            Symbols past = embedding.past(signal);
            return {joined(embedding.future(signal), past), std::move(past)};
          },
          .source = [&](Variable signal, std::size_t delay) { return embedding.source(signal, delay); }};
}

StratifiedEstimate stratified_transfer_entropy(const Symbols& future, const Symbols& source,
                                               const Symbols& known, std::size_t shuffles, Random& random,
                                               Backend& backend) {
  constexpr double kSignificantScore = 3;
  const Symbols whole = joined(future, known);
  const std::vector<Row> rows = present_rows(masked(whole, source));
  if (rows.size() < kFewestTransitions) return {};
  const Column strata = make_column(picked(known, rows));
  const std::vector<Count> sizes = symbol_counts(strata);
  std::vector<Count> places(sizes.size());
  std::exclusive_scan(sizes.begin(), sizes.end(), places.begin(), Count{0});
  std::vector<Row> order(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) order[places[strata.symbols[i]]++] = rows[i];

  // The table of `known` and `source` is the same in every shuffle, so only the full one is counted.
  Frame frame{make_column(picked(whole, order)), make_column(picked(source, order))};
  Subsets subsets;
  for (Variable copy = 1; copy <= shuffles + 1; ++copy) subsets.add({0, copy});
  while (frame.size() < shuffles + 2) {
    frame.push_back(frame.back());
    std::span<Symbol> rest = frame.back().symbols;
    for (const Count size : sizes) {
      std::span<Symbol> stratum = rest.first(size);
      random.shuffle(stratum);
      rest = rest.subspan(size);
    }
  }
  const std::vector<Sum> sums = backend.load(frame, {})->sums(subsets);
  double total = 0;
  double squares = 0;
  for (const Sum sum : std::span(sums).subspan(1)) {
    const double excess = to_bits(static_cast<double>(sums.front() - sum), rows.size());
    total += excess;
    squares += excess * excess;
  }
  const double mean = total / static_cast<double>(shuffles);
  const double variance = (squares - total * mean) / static_cast<double>(shuffles - 1);
  return {mean, mean > kSignificantScore * std::sqrt(std::max(variance, 0.0))};
}

std::optional<JackknifeEstimate> jackknife_transfer_entropy(const Column& source, const Column& target,
                                                            Breaks breaks, const FlowOptions& options) {
  constexpr std::size_t kFewestForFolds = 30;
  const std::array signals{source.symbols, target.symbols};
  const DelayEmbedding embedding(signals, breaks,
                                 {.history = options.history, .last_delay = options.max_delay});
  if (embedding.transitions() < kFewestForFolds) return std::nullopt;
  const Column future = make_column(embedding.future(1));
  const Column past = make_column(embedding.past(1));
  std::optional<JackknifeEstimate> best;
  for (std::size_t delay = 1; delay <= options.max_delay; ++delay) {
    const JackknifeEstimate estimate =
        jackknife_conditional_information(future, make_column(embedding.source(0, delay)), past);
    if (!best || estimate.bits > best->bits) best = estimate;
  }
  return best;
}

}  // namespace shoal
