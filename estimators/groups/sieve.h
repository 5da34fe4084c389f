#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "estimators/groups/subset_scorer.h"

namespace shoal {

// Whether a survivor is a subset or a superset of `places`.
bool removed_by(std::span<const Candidate> survivors, const Members& places);

// Goes on down a ranking until there are `count` survivors; each removes its subsets and supersets below it.
void sieve(std::span<const Candidate> ranked, std::size_t count, std::vector<Candidate>& survivors);

}  // namespace shoal
