#pragma once

#include <cstddef>
#include <cstdint>

#include "estimators/analysis/options.h"
#include "kernels/frame.h"

namespace shoal {

// What to search, decided by the window's shape and the settings alone.
struct SearchPlan {
  Search search = Search::bounded;  // Never `automatic`.
  std::size_t complete_size = 0;    // Every subset of the input's variables up to this size is scored.
  // Up to this size, subsets that are larger or hold groups are scored too if the window has a few rows for
  // each of their cells. Pairs always are.
  std::size_t supported_size = 0;
  bool complete_with_groups = true;  // Whether complete_size holds in later rounds too.
  double work = 0;                   // Rows visited, for choosing a back end.
  std::uint64_t evaluations = 0;     // What HyReSS may spend on larger subsets, in each search.
};

// For ranking by an index, and for the calibrated rule. Both throw SearchTooLarge.
SearchPlan plan_ranking(const Frame& frame, const StructureOptions& options);
SearchPlan plan_calibrated(const Frame& frame, const StructureOptions& options, std::size_t table_bytes);

// Throws SearchTooLarge if a window is too long for its surrogates to be held or scanned.
void require_surrogate_room(const Frame& frame, const AnalysisOptions& options, const SearchPlan& plan,
                            std::size_t table_bytes);

// Throws SearchTooLarge unless a table of all subsets fits in `capacity` bytes.
void require_lattice_room(std::size_t variables, std::size_t capacity);

}  // namespace shoal
