#include "estimators/groups/fitness.h"

#include <algorithm>

#include "kernels/random.h"

namespace shoal {
namespace {

constexpr std::size_t kLeastMemory = 100;

std::uint64_t hash_of(const Members& subset) {
  std::uint64_t hash = 0;
  for (const Variable member : subset) hash = Random::mix(hash + member + 1);
  return hash;
}

}  // namespace

Fitness::Fitness(SubsetScorer& scorer, const HyressOptions& options, const Progress& progress)
    : scorer_(scorer),
      options_(options),
      progress_(progress),
      memory_(kLeastMemory + std::min(options.memory, 10 * kLeastMemory)),
      results_(options.memory),
      frequencies_(scorer.system().places().size()),
      cardinalities_(options.largest + 1) {
  merits_.reserve(options.evaluations);
}

std::vector<Merit> Fitness::of(std::span<const Members> subsets) {
  Subsets batch;
  std::vector<Merit*> fresh;
  std::vector<const Merit*> known;
  Members places;
  for (const Members& subset : subsets) {
    const std::uint64_t hash = hash_of(subset);
    const auto entry = merits_.find(hash);
    known.push_back(entry == merits_.end() ? &kUnfit : &entry->second);
    if (entry != merits_.end() || subset.size() < 2 || subset.size() > largest() || left() == 0) continue;
    known.back() = fresh.emplace_back(&merits_[hash]);
    ++cardinalities_[subset.size()];
    places.clear();
    for (const Variable position : subset) {
      ++frequencies_[position];
      places.push_back(scorer_.system().places()[position]);
    }
    batch.add(places);
  }
  if (!batch.empty()) {
    const std::vector<Information> measured = scorer_.measure_for_merit(batch);
    for (std::size_t i = 0; i < batch.size(); ++i) {
      *fresh[i] = scorer_.merit(measured[i], batch[i].size());
      memory_.offer(batch[i], measured[i], *fresh[i]);
      if (batch[i].size() >= options_.smallest) results_.offer(batch[i], measured[i], *fresh[i]);
    }
    progress_("searching larger subsets",
              static_cast<double>(evaluated()) / static_cast<double>(options_.evaluations));
  }
  std::vector<Merit> merits(known.size());
  std::ranges::transform(known, merits.begin(), [](const Merit* merit) { return *merit; });
  return merits;
}

std::vector<Members> Fitness::best() {
  std::vector<Members> best;
  for (const Candidate& candidate : memory_.ranked()) best.push_back(positions_of(candidate.places));
  return best;
}

Members Fitness::positions_of(const Members& places) const {
  const Members& all = scorer_.system().places();
  Members positions;
  for (const Variable place : places) {
    positions.push_back(static_cast<Variable>(std::ranges::lower_bound(all, place) - all.begin()));
  }
  return positions;
}

}  // namespace shoal
