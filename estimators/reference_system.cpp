#include "estimators/reference_system.h"

#include <cmath>
#include <numeric>
#include <utility>

#include "estimators/combinations.h"
#include "estimators/streams.h"

namespace shoal {
namespace {

constexpr std::size_t kDraws = 4;
constexpr std::size_t kSampleOfEachDraw = 64;

Subsets sample_subsets(Members places, std::size_t size, Random& random) {
  Subsets sample;
  if (binomial(places.size(), size) <= kSampleOfEachDraw) {
    for_each_combination({}, places, size, [&](std::span<const Variable> subset) { sample.add(subset); });
    return sample;
  }
  while (sample.size() < kSampleOfEachDraw) {
    for (std::size_t i = 0; i < size; ++i) std::swap(places[i], places[i + random.below(places.size() - i)]);
    sample.add(std::span(places).first(size));
  }
  return sample;
}

Baseline summarise(const std::vector<double>& values) {
  if (values.size() < 2) return {};
  const auto count = static_cast<double>(values.size());
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
  double scatter = 0;
  for (const double value : values) scatter += (value - mean) * (value - mean);
  const double deviation = std::sqrt(scatter / (count - 1));
  constexpr double kRounding = 1e-9;
  return {mean, deviation > kRounding ? deviation : 0};
}

}  // namespace

ReferenceSystem::ReferenceSystem(const System& system, std::uint64_t seed) : seed_(seed) {
  for (std::size_t draw = 0; draw < kDraws; ++draw) {
    Frame frame;
    for (const Variable place : system.places())
      frame.push_back(shuffled(system.frame()[place], draw, place));
    draws_.emplace_back(std::move(frame), *cpu_);
  }
}

Baseline ReferenceSystem::baseline(std::size_t size) {
  if (const auto known = baselines_.find(size); known != baselines_.end()) return known->second;
  Random random(seed_for(seed_, Stream::reference_sample), size);
  std::vector<double> indices;
  for (System& draw : draws_) {
    for (const Information& subset : draw.measure(sample_subsets(draw.places(), size, random))) {
      if (subset.exchange > rounding_allowance(draw.rows()))
        indices.push_back(subset.integration / subset.exchange);
    }
  }
  return baselines_[size] = summarise(indices);
}

void ReferenceSystem::merge(const Members& subset, const Column& column) {
  for (std::size_t draw = 0; draw < kDraws; ++draw)
    draws_[draw].merge(subset, shuffled(column, draw, subset.front()));
  baselines_.clear();
}

Column ReferenceSystem::shuffled(Column column, std::size_t draw, Variable place) const {
  Random(seed_for(seed_, Stream::reference), place * kDraws + draw).shuffle(column.symbols);
  return column;
}

}  // namespace shoal
