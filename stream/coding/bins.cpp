#include "stream/coding/bins.h"

#include <algorithm>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <cmath>
#include <iterator>
#include <numeric>

namespace shoal {

Edges equal_bins(std::span<const double> values, std::size_t bins) {
  std::vector<double> sorted;
  sorted.reserve(values.size());
  std::ranges::copy_if(values, std::back_inserter(sorted), [](double value) { return !std::isnan(value); });
  boost::sort::pdqsort(sorted.begin(), sorted.end());  // It does not branch on the values.

  Edges edges;
  // Each bin takes its share of what is left, so that a heavy tie does not starve the bins after it.
  for (auto start = sorted.begin(); bins > 1 && start != sorted.end() && *start < sorted.back(); --bins) {
    const auto target = start + (sorted.end() - start) / static_cast<std::ptrdiff_t>(bins);
    const auto [before, after] = std::equal_range(start, sorted.end(), *target);
    const bool cut_before = after == sorted.end() || (before != start && target - before <= after - target);
    start = cut_before ? before : after;
    edges.push_back(std::midpoint(*std::prev(start), *start));
  }
  return edges;
}

std::vector<Symbol> apply_bins(std::span<const double> values, const Edges& edges) {
  std::vector<Symbol> symbols(values.size());
  for (std::size_t row = 0; row < values.size(); ++row) {
    Symbol bin = 0;
    for (const double edge : edges) bin += edge < values[row] ? 1 : 0;
    symbols[row] = std::isnan(values[row]) ? kAbsent : bin;
  }
  return symbols;
}

double fullest_share(std::span<const double> values, const Edges& edges) {
  std::vector<double> counts(edges.size() + 1);
  for (const Symbol symbol : apply_bins(values, edges)) {
    if (symbol != kAbsent) ++counts[symbol];
  }
  const double total = std::accumulate(counts.begin(), counts.end(), 0.0);
  return total == 0 ? 1 : std::ranges::max(counts) / total;
}

}  // namespace shoal
