#pragma once

// The measures straight from their definitions, in bits.

#include <algorithm>
#include <cmath>
#include <map>
#include <span>
#include <vector>

#include "kernels/frame.h"
#include "kernels/sliced_rows.h"

namespace shoal::testing {

inline std::map<std::vector<Symbol>, Count> histogram(const Frame& frame, std::span<const Variable> subset) {
  std::map<std::vector<Symbol>, Count> counts;
  std::vector<Symbol> state;
  for (std::size_t row = 0; row < row_count(frame); ++row) {
    state.clear();
    for (const Variable variable : subset) state.push_back(frame[variable].symbols[row]);
    ++counts[state];
  }
  return counts;
}

inline double entropy(const Frame& frame, const std::vector<Variable>& subset) {
  double entropy = 0;
  for (const auto& [state, count] : histogram(frame, subset)) {
    const double share = count / static_cast<double>(row_count(frame));
    entropy -= share * std::log2(share);
  }
  return entropy;
}

inline std::vector<Variable> members_of(Mask mask) {
  std::vector<Variable> members;
  for (Variable variable = 0; variable < kMaxLatticeVariables; ++variable) {
    if ((mask >> variable & 1U) != 0) members.push_back(variable);
  }
  return members;
}

inline double integration(const Frame& frame, const std::vector<Variable>& subset) {
  double apart = 0;
  for (const Variable variable : subset) apart += entropy(frame, {variable});
  return apart - entropy(frame, subset);
}

inline double exchange(const Frame& frame, const std::vector<Variable>& subset) {
  std::vector<Variable> all;
  std::vector<Variable> rest;
  for (Variable variable = 0; variable < frame.size(); ++variable) {
    all.push_back(variable);
    if (std::ranges::find(subset, variable) == subset.end()) rest.push_back(variable);
  }
  return entropy(frame, subset) + entropy(frame, rest) - entropy(frame, all);
}

inline double zi(const Frame& frame, const std::vector<Variable>& subset) {
  double cells = 1;
  double parameters = 0;
  for (const Variable variable : subset) {
    cells *= frame[variable].alphabet;
    parameters += frame[variable].alphabet - 1;
  }
  const double freedom = cells - 1 - parameters;
  const double nats = integration(frame, subset) * std::log(2);
  return (2 * static_cast<double>(row_count(frame)) * nats - freedom) / std::sqrt(2 * freedom);
}

}  // namespace shoal::testing
