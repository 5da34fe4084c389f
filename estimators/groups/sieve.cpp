#include "estimators/groups/sieve.h"

#include <algorithm>

namespace shoal {

bool removed_by(std::span<const Candidate> survivors, const Members& places) {
  return std::ranges::any_of(survivors, [&](const Candidate& survivor) {
    return std::ranges::includes(survivor.places, places) || std::ranges::includes(places, survivor.places);
  });
}

void sieve(std::span<const Candidate> ranked, std::size_t count, std::vector<Candidate>& survivors) {
  for (const Candidate& candidate : ranked) {
    if (survivors.size() >= count) return;
    if (!removed_by(survivors, candidate.places)) survivors.push_back(candidate);
  }
}

}  // namespace shoal
