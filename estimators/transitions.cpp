#include "estimators/transitions.h"

#include <utility>

namespace shoal {

std::vector<Row> reachable_rows(std::span<const std::uint64_t> steps, std::size_t reach) {
  std::vector<Row> rows;
  for (std::size_t row = reach; row < steps.size(); ++row) {
    if (steps[row] - steps[row - reach] == reach) rows.push_back(static_cast<Row>(row));
  }
  return rows;
}

Column lagged(const Column& column, std::span<const Row> rows, std::size_t lag) {
  std::vector<Row> earlier(rows.begin(), rows.end());
  for (Row& row : earlier) row -= static_cast<Row>(lag);
  return select_rows(column, earlier);
}

Transitions::Transitions(const Frame& signals, std::span<const Row> rows, std::size_t history,
                         std::size_t max_delay, Backend& backend)
    : signals_(signals.size()), max_delay_(max_delay) {
  Frame lags;
  Subsets targets;
  for (const Column& signal : signals) {
    std::vector<Variable> members;
    for (std::size_t lag = history + 1; lag-- > 0;) {
      members.push_back(static_cast<Variable>(lags.size()));
      lags.push_back(lagged(signal, rows, lag));
      if (lag <= 1) targets.add(members);  // The past, and then the past with the future.
    }
  }
  for (CountTable& table : backend.load(lags, {})->tables(targets)) {
    target_sums_.push_back(column_sum(table.cells));
    frame_.push_back(std::move(table.cells));
  }
  for (const Column& signal : signals) {
    for (std::size_t delay = 1; delay <= max_delay; ++delay) frame_.push_back(lagged(signal, rows, delay));
  }
}

std::vector<double> Transitions::entropies(Window& window, std::span<const Transfer> transfers) const {
  Subsets with_future;
  Subsets without;
  for (const Transfer& transfer : transfers) {
    with_future.add({transfer.past_and_future, transfer.source});
    without.add({transfer.past, transfer.source});
  }
  const std::vector<Sum> gained = window.sums(with_future);
  const std::vector<Sum> lost = window.sums(without);
  std::vector<double> entropies(gained.size());
  for (std::size_t i = 0; i < entropies.size(); ++i) {
    const Transfer& transfer = transfers[i / (gained.size() / transfers.size())];
    const Sum base = target_sums_[transfer.past] - target_sums_[transfer.past_and_future];
    entropies[i] = to_bits(static_cast<double>(base + gained[i] - lost[i]), row_count(frame_));
  }
  return entropies;
}

}  // namespace shoal
