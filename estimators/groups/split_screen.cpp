#include "estimators/groups/split_screen.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "estimators/information/combinations.h"
#include "estimators/significance/calibration.h"

namespace shoal {

SplitScreen::SplitScreen(const Frame& frame, const Surrogates& surrogates, std::size_t largest,
                         Backend& backend)
    : copies_(surrogates.copies()), largest_(largest), few_(backend.load(frame, screening(surrogates))) {}

void SplitScreen::replace(Variable variable, const Column& column) {
  few_->replace(variable, column);
  std::erase_if(scanned_, [&](const Members& part) { return std::ranges::binary_search(part, variable); });
}

Subsets SplitScreen::pass(const Subsets& subsets, double needed, LoadedFrame& loaded) {
  Subsets passed;
  std::vector<std::set<Members>> missing(subsets[0].size());  // By size. In order, they share prefixes.
  Members subset;
  Members part;
  for (const Hit& hit : few_->scan_splits(subsets, largest_, screening_cutoffs(needed))) {
    passed.add(subsets[hit.item]);
    subset.assign(subsets[hit.item].begin(), subsets[hit.item].end());
    std::ranges::sort(subset);
    for (std::size_t size = 1; size < subset.size(); ++size) {
      for_each_combination({}, subset, size, [&](std::span<const Variable> members) {
        part.assign(members.begin(), members.end());
        if (scanned_.insert(part).second) missing[size].insert(part);
      });
    }
    if (subset.size() < largest_) scanned_.insert(subset);
  }
  const std::vector<double> unreachable(copies_, HUGE_VAL);
  for (const std::set<Members>& of_one_size : missing) {
    Subsets parts;
    for (const Members& members : of_one_size) parts.add(members);
    if (!parts.empty()) loaded.scan_splits(parts, largest_, unreachable);
  }
  return passed;
}

}  // namespace shoal
