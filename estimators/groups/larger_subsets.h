#pragma once

// The calibrated rule's way to subsets that are too many to enumerate. A search would have to be run on
// every surrogate to make its finds comparable. Instead HyReSS sees only the first half of the rows, and
// its best finds are scored on the second half, which they had no chance to fit.

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "kernels/backend.h"
#include "kernels/progress.h"
#include "kernels/subsets.h"

namespace shoal {

struct LargerSubsets {
  std::vector<Members> subsets;  // Of the frame's columns.
  std::uint64_t evaluated = 0;
  std::size_t largest = 0;  // Size searched.
};

LargerSubsets find_larger_subsets(const Frame& frame, std::size_t smallest, std::uint64_t evaluations,
                                  std::uint64_t seed, Backend& backend, const Progress& progress);

// An earlier window's finds, as the columns that now hold their variables. Its search saw still earlier rows.
LargerSubsets carried_subsets(std::span<const Members> finds, std::span<const Members> variables_of_columns,
                              std::size_t smallest);

std::vector<Hit> score_on_second_half(const Frame& frame, const Members& subset, const Surrogates& surrogates,
                                      std::span<const double> cutoffs, Backend& backend);

}  // namespace shoal
