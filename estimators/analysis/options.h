#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <stdexcept>

#include "kernels/index.h"

namespace shoal {

enum class Search : std::uint8_t { automatic, exhaustive, bounded, hyress };
enum class Stop : std::uint8_t { calibrated, threshold };

struct StructureOptions {
  std::optional<Index> index;  // Unset: the one that is informative for the window.
  Search search = Search::automatic;
  std::size_t max_size = 4;       // Of a subset in a bounded search; 2 to 16.
  std::uint64_t evaluations = 0;  // The most subsets that one HyReSS search scores; 0 suits the system.
  Stop stop = Stop::calibrated;
  double alpha = 0.01;       // Share of structureless windows that may show a group, or a flow; 0.001 to 0.2.
  double threshold = 3;      // The papers' rule merges while the best index is above this.
  bool reuse = true;         // Whether overlapping windows share a calibration.
  std::size_t subsets = 10;  // Survivors of the first sieve to report.
};

struct FlowOptions {
  bool enabled = true;
  std::size_t history = 1;    // Steps of the target's own past; 1 to 8.
  std::size_t max_delay = 3;  // Source delays from 1 up to this are tried; 1 to 100.
  // A group with more joint states than this is coarsened to its commonest; 0 suits the window.
  std::size_t max_states = 0;
  bool conditional = true;  // Leaves out a flow that a go-between or a common driver explains.
};

struct AnalysisOptions {
  StructureOptions structure;
  FlowOptions flow;
  bool ordered = true;  // False where rows are separate cases: no flows, and shuffled surrogates.
  std::uint64_t seed = 1;
};

struct RankOptions {
  std::size_t top = 10;
  bool sieve = false;
};

// Thrown before any work is done. The message names the setting that would make the search fit.
class SearchTooLarge : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace shoal
