#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <vector>

#include "estimators/groups/system.h"
#include "kernels/relevance.h"

namespace shoal {

// Tc's yardstick: independent variables with a system's marginals, made by shuffling each column alone.
// RI is pooled over a sample of the subsets of several such systems, since one alone varies widely.
class ReferenceSystem {
 public:
  ReferenceSystem(const System& system, std::uint64_t seed);

  Baseline baseline(std::size_t size);
  // Follows System::merge.
  void merge(const Members& subset, const Column& column);

 private:
  // Subsets are sampled among the first places. A merge redraws only the members that it takes away, so most
  // of a sample and its sums last from round to round.
  struct Draw {
    System system;
    std::map<std::size_t, std::vector<Members>> samples;  // By size, as first drawn.
    std::map<Members, Sum> sums;
  };

  void draw_samples(std::size_t size);
  [[nodiscard]] std::vector<Members> sample(std::size_t draw, std::size_t size) const;
  static std::vector<Information> measure(Draw& draw, const std::vector<Members>& subsets);
  [[nodiscard]] Column shuffled(Column column, std::size_t draw, Variable place) const;

  std::uint64_t seed_;
  // Its batches are too small to repay a trip to a GPU.
  std::unique_ptr<Backend> cpu_ = make_cpu_backend();
  Members first_places_;
  std::vector<Draw> draws_;
  std::map<std::size_t, Baseline> baselines_;
};

}  // namespace shoal
