#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "estimators/information/symbols.h"

namespace shoal {

// Ascending. A value belongs to the bin numbered by how many edges lie below it.
using Edges = std::vector<double>;

// In all three, NaN is a missing value.

// Up to `bins` bins, as equally filled as they can be with ties kept together. Two distinct values
// always give two bins, however rare one of them is.
Edges equal_bins(std::span<const double> values, std::size_t bins);

std::vector<Symbol> apply_bins(std::span<const double> values, const Edges& edges);

// The share of the values that the fullest bin holds; 1 if there are none.
double fullest_share(std::span<const double> values, const Edges& edges);

}  // namespace shoal
