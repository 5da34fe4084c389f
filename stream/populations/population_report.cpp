#include "stream/populations/population_report.h"

#include <utility>

namespace shoal {

void PopulationReport::cut_at(std::optional<double> distance) {
  threshold = distance;
  clusters = clusters_below(populations.size(), links, distance.value_or(0));
  for (std::size_t cluster = 0; cluster < clusters.size(); ++cluster) {
    for (const Variable member : clusters[cluster]) populations[member].cluster = cluster;
  }
}

PopulationReport compare_populations(Census census, std::optional<double> threshold,
                                     const Progress& progress) {
  PopulationReport report;
  for (std::size_t i = 0; i < census.names.size(); ++i)
    report.populations.push_back(
        {.name = std::move(census.names[i]), .size = census.sizes[i], .nearest = {}});
  report.attributes = std::move(census.attributes);
  report.caveats = std::move(census.caveats);
  report.links = link_populations(report.populations.size(), std::move(census.tallies), progress);
  for (const PopulationLink& link : report.links) {
    for (const auto& [own, other] : {std::pair(link.from, link.to), std::pair(link.to, link.from)}) {
      Population& population = report.populations[own];
      if (population.nearest) continue;
      population.nearest = other;
      population.nearest_distance = link.distance;
    }
  }
  if (report.links.empty())
    report.caveats.emplace_back("No two populations share a record, so there are no links.");
  report.percolation = percolation_threshold(report.populations.size(), report.links);
  report.cut_at(threshold ? threshold : report.percolation);
  return report;
}

}  // namespace shoal
