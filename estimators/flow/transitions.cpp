#include "estimators/flow/transitions.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace shoal {

std::vector<Row> reachable_rows(Breaks breaks, std::size_t rows, std::size_t reach) {
  std::vector<Row> reachable;
  for (Row row = 0, unbroken_since = 0; row < rows; ++row) {
    if (!breaks.empty() && breaks.front() == row) {
      unbroken_since = row;
      breaks = breaks.subspan(1);
    }
    if (row - unbroken_since >= reach) reachable.push_back(row);
  }
  return reachable;
}

Column lagged(const Column& column, std::span<const Row> rows, std::size_t lag) {
  return make_column(picked(column.symbols, rows, lag));
}

Timeline::Timeline(std::span<const Symbols> signals, Breaks breaks, Embedding embedding)
    : signals_(signals),
      breaks_(breaks),
      embedding_(std::move(embedding)),
      reach_(std::max(embedding_.history, embedding_.last_delay + embedding_.source_history - 1)),
      rows_(reachable_rows(breaks, signals.empty() ? 0 : signals.front().size(), reach_)) {}

Symbols Timeline::at(std::size_t signal, std::size_t lag) const {
  if (lag <= reach_ && rows_.size() + reach_ == signals_[signal].size())  // No gaps.
    return {signals_[signal].data() + reach_ - lag, signals_[signal].data() + signals_[signal].size() - lag};
  if (lag <= reach_) return picked(signals_[signal], rows_, lag);
  Symbols symbols(rows_.size());
  std::ranges::transform(rows_, symbols.begin(), [&](Row row) {
    const auto later_break = std::ranges::upper_bound(breaks_, row);
    const Row unbroken_since = later_break == breaks_.begin() ? 0 : *std::prev(later_break);
    return row - unbroken_since >= lag ? signals_[signal][row - lag] : kAbsent;
  });
  return symbols;
}

Symbols Timeline::stretch(std::size_t signal, std::size_t lag, std::size_t length) const {
  Symbols symbols = at(signal, lag);
  for (std::size_t back = 1; back < length; ++back)
    symbols = joined(std::move(symbols), at(signal, lag + back));
  return symbols;
}

Symbols Timeline::past(std::size_t signal) const {
  Symbols symbols = stretch(signal, 1, embedding_.history);
  for (const Variable other : embedding_.given) symbols = joined(std::move(symbols), at(other, 1));
  return symbols;
}

Symbols Timeline::source(std::size_t signal, std::size_t delay) const {
  return stretch(signal, delay, embedding_.source_history);
}

Transitions::Transitions(const Timeline& timeline, std::size_t first_source, std::size_t sources,
                         const Surrogates& surrogates, Backend& backend)
    : targets_(timeline.signals()),
      first_source_(first_source),
      first_delay_(timeline.embedding().first_delay),
      delays_(timeline.embedding().delays()),
      counts_(targets_ + sources * delays_,
              [&](std::size_t side) -> Side {
                if (side >= targets_) {
                  side -= targets_;
                  return {timeline.source(first_source + side / delays_, first_delay_ + side % delays_), {}};
                }
                Symbols past = timeline.past(side);
                return {joined(timeline.future(side), past), std::move(past)};
              },
              backend, {surrogates.count, surrogates.seed, static_cast<Variable>(targets_)}) {}

double corrected_bits(std::span<const Sum> copies, std::size_t rows) {
  const std::span<const Sum> null = copies.subspan(1);
  const double bias =
      null.empty() ? 0 : std::accumulate(null.begin(), null.end(), 0.0) / static_cast<double>(null.size());
  return std::max(0.0, to_bits(static_cast<double>(copies.front()) - bias, rows));
}

}  // namespace shoal
