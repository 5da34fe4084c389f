#include "estimators/flow/transfer_matrix.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <string>

#include "estimators/flow/transfer_entropy.h"
#include "estimators/significance/seeds.h"
#include "kernels/table_cache.h"

namespace shoal {
namespace {

// Gives each pair its strongest delay, and the least p of any.
void fill(const DelayEmbedding& embedding, const Surrogates& surrogates, Backend& backend,
          const Progress& progress, TransferMatrix& matrix) {
  const std::size_t size = embedding.signals();
  const bool tested = surrogates.count > 0;
  const auto enter = [&](const PairTest& test, double bits) {
    const std::size_t place = test.from * size + test.to;
    if (bits <= matrix.values[place]) return;
    matrix.values[place] = bits;
    if (!tested) return;
    matrix.delays[place] = static_cast<std::uint8_t>(test.delay);
    matrix.p[place] = 1;
  };
  PairScan scan(transfer_family(embedding), surrogates, backend);
  scan.measure(std::not_equal_to{}, tested ? kFewestTransitions : 1, enter,
               [&](double done) { progress("transfer entropy", done); });
  for (const auto& [test, p] : scan.significant(1)) {
    double& least = matrix.p[test.from * size + test.to];
    least = std::min(least, p);
  }
}

// The surrogates of one source must fit in memory, and more than hours of work is taken for a mistake.
void require_room(std::span<const Symbols> signals, const DelayEmbedding& embedding,
                  const Surrogates& surrogates, double work, std::size_t table_bytes) {
  constexpr double kMostWork = 6e14;
  constexpr double kMostBitsPerRow = 32;  // One for each symbol.
  const Lags& lags = embedding.lags();
  const auto rows = static_cast<double>(embedding.transitions());
  const auto held = static_cast<double>(lags.delays() * surrogates.copies());
  const auto rows_held = [&](double bits) { return 8 * static_cast<double>(table_bytes) / (held * bits); };
  double most_rows = HUGE_VAL;
  if (surrogates.count > 0 && rows > rows_held(kMostBitsPerRow)) {
    const auto symbols = static_cast<double>(bound_of(std::ranges::max(signals, {}, bound_of)));
    most_rows = rows_held(std::min(kMostBitsPerRow, std::pow(symbols, lags.source_history)));
  }
  const bool slow = work > kMostWork && rows * kMostWork / work < most_rows;
  if (slow) most_rows = rows * kMostWork / work;
  if (rows <= most_rows) return;
  throw SearchTooLarge(
      "transfer entropy among " + std::to_string(signals.size()) + " variables over " +
      std::to_string(embedding.transitions()) +
      " transitions is too large: set window.size=" + std::to_string(static_cast<std::size_t>(most_rows)) +
      " or less, or lower flow.max_delay" + (slow ? "" : ", or raise limits.table_memory"));
}

std::vector<TransferLink> significant_links(const TransferMatrix& matrix, std::size_t size, double alpha) {
  std::vector<TransferLink> links;
  for (std::size_t place = 0; place < matrix.p.size(); ++place) {
    if (!(matrix.p[place] <= alpha)) continue;
    links.push_back({.from = static_cast<Variable>(place / size),
                     .to = static_cast<Variable>(place % size),
                     .delay = matrix.delays[place],
                     .te = matrix.values[place],
                     .p = matrix.p[place],
                     .explained_by = {}});
  }
  std::ranges::stable_sort(links, std::greater{}, &TransferLink::te);
  return links;
}

}  // namespace

TransferMatrix transfer_matrix(std::span<const Symbols> signals, Breaks breaks, const Members& given,
                               const NetworkOptions& network, const AnalysisOptions& analysis,
                               ExecutionContext& context) {
  const bool corrected = network.estimator == Estimator::corrected;
  const DelayEmbedding embedding(
      signals, breaks,
      {.history = analysis.flow.history,
       .source_history = network.source_history,
       .first_delay = network.delay.value_or(1),
       .last_delay = network.delay.value_or(corrected ? analysis.flow.max_delay : 1),
       .given = given});
  const Surrogates surrogates{.count = corrected ? surrogates_for(analysis.structure.alpha) : 0,
                              .seed = seed_for(analysis.seed, RandomStream::flow_surrogates)};
  const std::size_t cells = signals.size() * signals.size();
  const double work = 2 * static_cast<double>(cells * embedding.lags().delays() * surrogates.copies()) *
                      static_cast<double>(embedding.transitions());
  require_room(signals, embedding, surrogates, work, context.engine.tables().budget());
  TransferMatrix matrix;
  matrix.transitions = embedding.transitions();
  for (Variable signal = 0; signal < signals.size(); ++signal) {
    if (embedding.has_thin_past(signal)) matrix.thin_targets.push_back(signal);
  }
  context.backend_used = context.engine.run(work, [&](Backend& backend) {
    matrix.values.assign(cells, NAN);
    matrix.delays.assign(corrected ? cells : 0, 0);
    matrix.p.assign(matrix.delays.size(), NAN);
    if (signals.size() < 2 || embedding.transitions() == 0) return;
    fill(embedding, surrogates, backend, context.progress, matrix);
  });
  matrix.links = significant_links(matrix, signals.size(), analysis.structure.alpha);
  if (analysis.flow.conditional) {
    explain_links(embedding, matrix.links, {}, seed_for(analysis.seed, RandomStream::conditioning),
                  context.progress);
  }
  return matrix;
}

}  // namespace shoal
