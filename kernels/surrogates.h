#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "kernels/frame.h"

namespace shoal {

// A window holds the data as copy 0 and then `count` surrogates, in which each variable keeps its own
// distribution and memory but loses its ties to the others.
struct Surrogates {
  std::size_t count = 0;
  std::uint64_t seed = 0;
  Variable intact = 0;  // Variables below this are the data in every copy.

  [[nodiscard]] std::size_t copies() const { return count + 1; }
};

inline constexpr std::size_t kMaxBlocks = 10;

// One copy of a column: stretches of the data, laid end to end.
struct Rearrangement {
  struct Stretch {
    Row first;
    Row length;
  };
  std::uint32_t count;
  Stretch stretches[kMaxBlocks + 1];  // A plain array, because device code reads it.
};

// The data, then the column rotated at random and cut into shuffled blocks for each surrogate.
// An intact variable has only the first.
std::vector<Rearrangement> rearrangements(const Column& column, Variable variable,
                                          const Surrogates& surrogates);

}  // namespace shoal
