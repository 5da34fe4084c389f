#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "kernels/backend.h"

namespace shoal {

// The rows that have `reach` consecutive time steps behind them.
std::vector<Row> reachable_rows(std::span<const std::uint64_t> steps, std::size_t reach);

// What a column held `lag` steps before each of those rows.
Column lagged(const Column& column, std::span<const Row> rows, std::size_t lag);

// A frame with one row for each transition, laid out for transfer entropy between its signals.
class Transitions {
 public:
  Transitions(const Frame& signals, std::span<const Row> rows, std::size_t history, std::size_t max_delay,
              Backend& backend);

  [[nodiscard]] const Frame& frame() const { return frame_; }
  // The targets' columns come first, and have no surrogates.
  [[nodiscard]] Variable target_columns() const { return static_cast<Variable>(2 * signals_); }

  [[nodiscard]] Transfer transfer(std::size_t from, std::size_t to, std::size_t delay) const {
    return {static_cast<Variable>(2 * to), static_cast<Variable>(2 * to + 1),
            static_cast<Variable>(target_columns() + from * max_delay_ + delay - 1)};
  }

  // Transfer entropy in bits, indexed by transfer x copies + copy. `window` holds frame().
  [[nodiscard]] std::vector<double> entropies(Window& window, std::span<const Transfer> transfers) const;

 private:
  std::size_t signals_;
  std::size_t max_delay_;
  Frame frame_;
  std::vector<Sum> target_sums_;
};

}  // namespace shoal
