#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "stream/populations/census.h"

namespace shoal {

struct Population {
  std::string name;
  std::uint64_t size = 0;
  std::size_t cluster = 0;
  std::optional<Variable> nearest;
  double nearest_distance = 1;
};

struct PopulationReport {
  std::vector<Population> populations;
  std::vector<PopulationLink> links;  // Closest first.
  std::optional<double> percolation;
  std::optional<double> threshold;  // The network holds the links up to this distance.
  std::vector<Members> clusters;    // Held together by shorter links; largest first.
  std::vector<std::string> attributes;
  std::vector<std::string> caveats;

  // Sets the threshold, and finds its clusters.
  void cut_at(std::optional<double> distance);
  bool is_linked(const PopulationLink& link) const { return link.distance <= threshold; }
};

// Without a threshold, it cuts at percolation.
PopulationReport compare_populations(Census census, std::optional<double> threshold,
                                     const Progress& progress);

// On one line, with no line ending.
std::string to_json(const PopulationReport& report);

}  // namespace shoal
