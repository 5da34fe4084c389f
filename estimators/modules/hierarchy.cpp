#include "estimators/modules/hierarchy.h"

#include <algorithm>
#include <cmath>

#include "estimators/modules/linkage.h"

namespace shoal {
namespace {

void find_parts(const Linkage& linkage, const Tie& tie, Members& parts) {
  parts.clear();
  for (const Variable member : tie.variables) {
    const Variable part = linkage.labels()[member];
    if (std::ranges::find(parts, part) == parts.end()) parts.push_back(part);
  }
}

// The variance that a merge loses, for each part that it absorbs, if affinities are taken as correlations.
double ward_cost(const Linkage& linkage, const Members& parts) {
  double apart = 0;
  double together = 0;
  double size = 0;
  for (const Variable a : parts) {
    apart += 1 + linkage.sum(a, a) / linkage.size(a);
    size += linkage.size(a);
    for (const Variable b : parts) together += linkage.sum(a, b);
  }
  return (apart - 1 - together / size) / static_cast<double>(parts.size() - 1);
}

void merge_along(std::vector<const Tie*> ties, Linkage& linkage, std::vector<Tie>& merges) {
  Members parts;
  while (true) {
    Tie best;
    double least = HUGE_VAL;
    std::erase_if(ties, [&](const Tie* tie) {
      find_parts(linkage, *tie, parts);
      if (parts.size() < 2) return true;
      std::ranges::sort(parts);
      const double cost = ward_cost(linkage, parts);
      if (cost < least || (cost == least && tie->p < best.p)) {
        least = cost;
        best = {.variables = parts, .p = tie->p};
      }
      return false;
    });
    if (ties.empty()) return;
    for (const Variable part : std::span(best.variables).subspan(1))
      linkage.merge(best.variables.front(), part);
    merges.push_back(std::move(best));
  }
}

}  // namespace

Hierarchy build_hierarchy(const Matrix& affinities, std::span<const Tie> ties,
                          std::span<const Members> communities) {
  std::vector<const Members*> community_of(affinities.size());
  for (const Members& community : communities) {
    for (const Variable member : community) community_of[member] = &community;
  }
  std::vector<const Tie*> within;
  std::vector<const Tie*> across;
  for (const Tie& tie : ties) {
    const auto is_apart = [&](Variable member) {
      return community_of[member] != community_of[tie.variables[0]];
    };
    (std::ranges::any_of(tie.variables, is_apart) ? across : within).push_back(&tie);
  }
  Hierarchy hierarchy;
  Linkage linkage(affinities);
  merge_along(std::move(within), linkage, hierarchy.merges);
  hierarchy.modules = sets_by_label(linkage.labels());
  std::erase_if(hierarchy.modules, [](const Members& module) { return module.size() < 2; });
  merge_along(std::move(across), linkage, hierarchy.merges);
  return hierarchy;
}

}  // namespace shoal
