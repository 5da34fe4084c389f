#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "kernels/frame.h"

namespace shoal {

// A loaded frame holds the data as copy 0 and then `count` surrogates, in which each variable keeps its own
// distribution and memory but loses its ties to the others.
struct Surrogates {
  std::size_t count = 0;
  std::uint64_t seed = 0;
  Variable intact = 0;  // Variables below this are the data in every copy.
  // Ascending. In these, symbol 0 marks a missing row, and only the other rows change places.
  std::span<const Variable> gapped{};

  [[nodiscard]] std::size_t copies() const { return count + 1; }
};

struct Stretch {
  Row first;
  Row length;
};

// Each copy of a column, as stretches of the data laid end to end.
struct Rearrangements {
  std::vector<Stretch> stretches;
  std::vector<std::uint32_t> bounds{0};

  [[nodiscard]] std::size_t size() const { return bounds.size() - 1; }
  std::span<const Stretch> operator[](std::size_t copy) const {
    return {stretches.data() + bounds[copy], stretches.data() + bounds[copy + 1]};
  }
};

// The data, then the column rotated at random and cut into shuffled blocks for each surrogate; or, if it
// drifts under noise, with each block rotated in place. An intact variable has only the first.
Rearrangements rearrangements(const Column& column, Variable variable, const Surrogates& surrogates);

}  // namespace shoal
