#pragma once

// Masucci, Kalampokis, Eguiluz and Hernandez-Garcia's network of flows between populations of records.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "kernels/progress.h"
#include "kernels/subsets.h"

namespace shoal {

// So many records of one kind in one population. The same kind may be tallied more than once.
struct RecordTally {
  std::uint64_t kind;
  Variable population;
  std::uint64_t count;
};

struct PopulationLink {
  Variable from = 0;
  Variable to = 0;
  double divergence = 0;  // Jensen-Shannon, weighted by size, in bits.
  double distance = 0;    // The divergence as a share of its largest: 0 if alike, 1 if nothing is shared.
  bool directed = false;  // From the one whose shared records are the more concentrated.
  bool spanning = false;  // No chain of closer links joins its ends.
};

// One link for each pair that shares any kind, closest first. Time follows the shared kinds.
std::vector<PopulationLink> link_populations(std::size_t populations, std::vector<RecordTally> tallies,
                                             const Progress& progress);

// The distance at which the second-largest cluster, at its peak size, joins the largest.
// Empty without links.
std::optional<double> percolation_threshold(std::size_t populations, std::span<const PopulationLink> links);

// What the links shorter than `threshold` hold together, largest first. Equal populations always join.
std::vector<Members> clusters_below(std::size_t populations, std::span<const PopulationLink> links,
                                    double threshold);

}  // namespace shoal
