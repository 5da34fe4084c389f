#include "estimators/flow/transfer_matrix.h"

#include <oneapi/tbb/enumerable_thread_specific.h>
#include <oneapi/tbb/parallel_for.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <string>

#include "estimators/flow/transitions.h"
#include "estimators/groups/search_plan.h"
#include "estimators/significance/familywise_test.h"
#include "estimators/significance/seeds.h"
#include "kernels/table_cache.h"

namespace shoal {
namespace {

constexpr std::size_t kSideBySide = 128;  // Copies of sources that the CPU counts at once.

class TransferScan {
 public:
  TransferScan(const Timeline& timeline, const Surrogates& surrogates, TransferMatrix& matrix,
               const Progress& progress)
      : timeline_(timeline),
        size_(timeline.signals()),
        surrogates_(surrogates),
        matrix_(matrix),
        progress_(progress) {}

  // Holds the surrogates of `block` sources at a time.
  void run(std::size_t block, Backend& backend) {
    const Embedding& embedding = timeline_.embedding();
    for (std::size_t first = 0; first < size_; first += block) {
      const std::size_t end = std::min(size_, first + block);
      const Transitions transitions(timeline_, first, end - first,
                                    {surrogates_.count, surrogates_.seed + first}, backend);
      const std::size_t delays = embedding.delays();
      const std::size_t fewest = (kSideBySide - 1) / (delays * surrogates_.copies()) + 1;
      const std::size_t at_once =
          std::max<std::size_t>(1, transitions.counts().batch_size() / (size_ * delays * fewest)) * fewest;
      for (std::size_t start = first; start < end; start += at_once) {
        for (Variable to = 0; to < size_; ++to) {
          for (auto from = static_cast<Variable>(start); from < std::min(end, start + at_once); ++from) {
            for (std::size_t delay = embedding.first_delay; from != to && delay <= embedding.last_delay;
                 ++delay) {
              pairs_.push_back(transitions.pair(from, to, delay));
              tests_.push_back({from, static_cast<std::uint8_t>(delay)});
            }
          }
        }
        score_batch(transitions.counts());
      }
    }
    if (!tested()) return;
    for (const auto& [peak, p] : test_.significant(1)) {
      double& least = matrix_.p[peak->members[0] * size_ + peak->members[1]];
      least = std::min(least, p);
    }
  }

 private:
  struct Test {
    Variable from;
    std::uint8_t delay;
  };

  [[nodiscard]] bool tested() const { return surrogates_.count > 0; }

  void enter(std::size_t test, double bits) {
    const std::size_t place = tests_[test].from * size_ + pairs_[test].first;
    if (tested() && matrix_.delays[place] != 0 && bits <= matrix_.values[place]) return;
    matrix_.values[place] = bits;
    if (!tested()) return;
    matrix_.delays[place] = tests_[test].delay;
    matrix_.p[place] = 1;
  }

  void score_batch(const PairCounts& counts) {
    const std::vector<Sum> information = counts.information(pairs_);
    // A pair's delays are neighbours, and only they share a place in the matrix.
    const std::size_t delays = timeline_.embedding().delays();
    tbb::enumerable_thread_specific<std::vector<Hit>> hits;
    tbb::parallel_for(tbb::blocked_range<std::size_t>(0, pairs_.size() / delays), [&](const auto& some) {
      std::vector<Root> roots(surrogates_.copies());
      for (std::size_t i = some.begin() * delays; i < some.end() * delays; ++i) {
        const std::size_t rows = counts.rows(pairs_[i]);
        if (rows < (tested() ? kFewestTransitions : 1)) continue;
        const auto copies = std::span(information).subspan(i * roots.size(), roots.size());
        enter(i, corrected_bits(copies, rows));
        if (!tested()) continue;
        std::ranges::transform(copies, roots.begin(), [](Sum sum) { return root_of(sum); });
        find_hits(roots.data(), cutoffs_of(test_.cutoffs()), [&](std::uint32_t copy, double z) {
          hits.local().push_back({static_cast<std::uint32_t>(i), copy, z});
        });
      }
    });
    for (const std::vector<Hit>& some : hits) {
      for (const Hit& hit : some) test_.add(hit.copy, hit.z, {tests_[hit.item].from, pairs_[hit.item].first});
    }
    if (tested()) test_.raise_cutoffs();
    done_ += pairs_.size();
    pairs_.clear();
    tests_.clear();
    progress_("transfer entropy",
              static_cast<double>(done_) /
                  static_cast<double>(size_ * (size_ - 1) * timeline_.embedding().delays()));
  }

  const Timeline& timeline_;
  std::size_t size_;
  Surrogates surrogates_;
  TransferMatrix& matrix_;
  const Progress& progress_;
  FamilywiseTest test_{surrogates_.copies(), SIZE_MAX};
  std::vector<Pair> pairs_;
  std::vector<Test> tests_;
  std::size_t done_ = 0;
};

std::size_t sources_at_once(const Timeline& timeline, const Surrogates& surrogates) {
  // A surrogate takes about a byte a row.
  constexpr std::size_t kMostRowsHeld = std::size_t{1} << 28U;
  const std::size_t each = timeline.transitions() * timeline.embedding().delays() * surrogates.copies();
  return std::max<std::size_t>(1, kMostRowsHeld / each);
}

// The surrogates of one source must fit in memory, and more than hours of work is taken for a mistake.
void require_room(std::span<const Symbols> signals, const Timeline& timeline, const Surrogates& surrogates,
                  double work, std::size_t table_bytes) {
  constexpr double kMostWork = 6e14;
  constexpr double kMostBitsPerRow = 32;  // One for each symbol.
  const Embedding& embedding = timeline.embedding();
  const auto rows = static_cast<double>(timeline.transitions());
  const auto held = static_cast<double>(embedding.delays() * surrogates.copies());
  const auto rows_held = [&](double bits) { return 8 * static_cast<double>(table_bytes) / (held * bits); };
  double most_rows = HUGE_VAL;
  if (surrogates.count > 0 && rows > rows_held(kMostBitsPerRow)) {
    const auto symbols = static_cast<double>(bound_of(std::ranges::max(signals, {}, bound_of)));
    most_rows = rows_held(std::min(kMostBitsPerRow, std::pow(symbols, embedding.source_history)));
  }
  const bool slow = work > kMostWork && rows * kMostWork / work < most_rows;
  if (slow) most_rows = rows * kMostWork / work;
  if (rows <= most_rows) return;
  throw SearchTooLarge(
      "transfer entropy among " + std::to_string(signals.size()) + " variables over " +
      std::to_string(timeline.transitions()) +
      " transitions is too large: set window.size=" + std::to_string(static_cast<std::size_t>(most_rows)) +
      " or less, or lower flow.max_delay" + (slow ? "" : ", or raise limits.table_memory"));
}

std::vector<TransferLink> significant_links(const TransferMatrix& matrix, std::size_t size, double alpha) {
  std::vector<TransferLink> links;
  for (std::size_t place = 0; place < matrix.p.size(); ++place) {
    if (!(matrix.p[place] <= alpha)) continue;
    links.push_back({static_cast<Variable>(place / size),
                     static_cast<Variable>(place % size),
                     matrix.delays[place],
                     matrix.values[place],
                     matrix.p[place],
                     {}});
  }
  std::ranges::stable_sort(links, std::greater{}, &TransferLink::te);
  return links;
}

}  // namespace

TransferMatrix transfer_matrix(std::span<const Symbols> signals, Breaks breaks, const Members& given,
                               const NetworkOptions& network, const AnalysisOptions& analysis,
                               ExecutionContext& context) {
  const bool corrected = network.estimator == Estimator::corrected;
  const Timeline timeline(signals, breaks,
                          {.history = analysis.flow.history,
                           .source_history = network.source_history,
                           .first_delay = network.delay.value_or(1),
                           .last_delay = network.delay.value_or(corrected ? analysis.flow.max_delay : 1),
                           .given = given});
  const Surrogates surrogates{corrected ? surrogates_for(analysis.structure.alpha) : 0,
                              seed_for(analysis.seed, RandomStream::flow_surrogates)};
  const std::size_t cells = signals.size() * signals.size();
  const double work = 2 * static_cast<double>(cells * timeline.embedding().delays() * surrogates.copies()) *
                      static_cast<double>(timeline.transitions());
  require_room(signals, timeline, surrogates, work, context.engine.tables().budget());
  TransferMatrix matrix;
  matrix.transitions = timeline.transitions();
  context.backend_used = context.engine.run(work, [&](Backend& backend) {
    matrix.values.assign(cells, NAN);
    matrix.delays.assign(corrected ? cells : 0, 0);
    matrix.p.assign(matrix.delays.size(), NAN);
    if (signals.size() < 2 || timeline.transitions() == 0) return;
    TransferScan(timeline, surrogates, matrix, context.progress)
        .run(sources_at_once(timeline, surrogates), backend);
  });
  matrix.links = significant_links(matrix, signals.size(), analysis.structure.alpha);
  if (analysis.flow.conditional) {
    explain_links(timeline, matrix.links, {}, seed_for(analysis.seed, RandomStream::conditioning),
                  context.progress);
  }
  return matrix;
}

}  // namespace shoal
