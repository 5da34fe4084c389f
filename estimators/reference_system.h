#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <vector>

#include "estimators/system.h"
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
  [[nodiscard]] Column shuffled(Column column, std::size_t draw, Variable place) const;

  std::uint64_t seed_;
  // Its batches are too small to repay a trip to a GPU.
  std::unique_ptr<Backend> cpu_ = make_cpu_backend();
  std::vector<System> draws_;
  std::map<std::size_t, Baseline> baselines_;
};

}  // namespace shoal
