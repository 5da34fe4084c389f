#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "estimators/findings.h"
#include "kernels/backend.h"
#include "kernels/progress.h"

namespace shoal {

struct LargerSubsetQuery {
  std::size_t smallest = 0;
  std::uint64_t evaluations = 0;
  Surrogates surrogates;
  std::span<const double> cutoffs;
};

struct LargerSubsets {
  std::vector<Members> tested;  // Of the frame's columns.
  std::vector<Hit> hits;        // Their items number `tested`.
  std::uint64_t evaluated = 0;
  std::size_t largest = 0;  // Size searched.
};

// Scores, for the calibrated rule, subsets that are too many to enumerate. A search would have to be run on
// every surrogate to make its finds comparable. Instead HyReSS sees only the first half of the rows, and
// its best finds are scored on the second half, which they had no chance to fit.
LargerSubsets test_larger_subsets(const Frame& frame, const LargerSubsetQuery& query, Backend& backend,
                                  const Progress& progress);

}  // namespace shoal
