#include "estimators/significance/shared_steps.h"

#include <algorithm>
#include <cmath>
#include <iterator>

#include "estimators/information/combinations.h"
#include "estimators/information/symbols.h"
#include "estimators/ranks/normal_scores.h"

namespace shoal {
namespace {

using Rows = std::vector<Row>;

constexpr double kFewestCoincidences = 3;  // Beyond three times what chance gives.

Rows either(const Rows& a, const Rows& b) {
  Rows rows;
  std::ranges::set_union(a, b, std::back_inserter(rows));
  return rows;
}

Column joint_state(const Column& a, const Column& b) { return make_column(joined(a.symbols, b.symbols)); }

// A pump and its flow step together too, but leave no doubt: the state of one gives that of the other.
bool step_together(const Observations& window, Variable a, Variable b) {
  const Rows& of_a = window.details[a].steps;
  const Rows& of_b = window.details[b].steps;
  if (of_a.empty() || of_b.empty()) return false;
  const std::size_t both = of_a.size() + of_b.size() - either(of_a, of_b).size();
  const double by_chance =
      static_cast<double>(of_a.size() * of_b.size()) / static_cast<double>(row_count(window.frame));
  if (4 * both < std::min(of_a.size(), of_b.size()) ||
      static_cast<double>(both) < kFewestCoincidences + 3 * by_chance)
    return false;
  const Column& first = window.frame[a];
  const Column& second = window.frame[b];
  return joint_state(first, second).alphabet > std::max(first.alphabet, second.alphabet);
}

// By the lesser of Pearson's and the likelihood-ratio statistic, since each runs high in some sparse tables,
// with Wilson and Hilferty's approximation to their distribution.
double p_of_independence(const Column& a, const Column& b) {
  const double freedom = (a.alphabet - 1.0) * (b.alphabet - 1.0);
  if (freedom == 0) return 1;
  const Column cells = joint_state(a, b);
  const std::vector<Count> of_a = symbol_counts(a);
  const std::vector<Count> of_b = symbol_counts(b);
  const std::vector<Count> of_cells = symbol_counts(cells);
  const auto rows = static_cast<double>(cells.symbols.size());
  double pearson = -rows;
  double likelihood = 0;
  for (std::size_t row = 0; row < cells.symbols.size(); ++row) {
    const double ratio = rows * of_cells[cells.symbols[row]] / of_a[a.symbols[row]] / of_b[b.symbols[row]];
    pearson += ratio;
    likelihood += 2 * std::log(ratio);
  }
  const double variance = 2 / (9 * freedom);
  return normal_tail((std::cbrt(std::min(pearson, likelihood) / freedom) - 1 + variance) /
                     std::sqrt(variance));
}

}  // namespace

SharedSteps::SharedSteps(const Observations& window, double alpha)
    : frame_(window.frame), alpha_(alpha), ticks_(frame_.size()) {
  const std::vector<FineDetail>& details = window.details;
  for (Variable b = 0; b < details.size(); ++b) {
    for (Variable a = 0; a < b; ++a) {
      if (!step_together(window, a, b)) continue;
      const Rows ticks = either(details[a].steps, details[b].steps);
      for (const Variable one : {a, b}) ticks_[one] = either(ticks_[one], ticks);
    }
  }
  clocked_ = ticks_.size() - std::ranges::count(ticks_, Rows());
}

bool SharedSteps::explain(const Frame& states, const Members& parts, const Members& variables) const {
  Rows ticks;
  for (const Variable variable : variables) ticks = either(ticks, ticks_[variable]);
  if (ticks.empty()) return false;
  const double level = alpha_ / std::max(1.0, binomial(clocked_, parts.size()));
  return std::ranges::any_of(std::span(parts).subspan(parts.size() == 2 ? 1 : 0), [&](Variable part) {
    Symbols others(ticks.size());
    for (const Variable other : parts) {
      if (other != part) others = joined(std::move(others), picked(states[other].symbols, ticks));
    }
    return p_of_independence(select_rows(states[part], ticks), make_column(std::move(others))) > level;
  });
}

}  // namespace shoal
