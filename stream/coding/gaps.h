#pragma once

// A gap should cost only the subsets that hold its signal, and the kernels count whole rows. So a row is left
// out only when most signals lack it, and any other gap gets a stand-in that is tied to nothing.

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "stream/coding/encoder.h"

namespace shoal {

// The rows, of so many, in which over half of the usable signals have a value. Sets aside the signals that
// have too few values in those.
std::vector<Row> rows_to_analyse(std::size_t rows, std::span<CodedSignal> signals);

// Fills each gap by a Markov chain that is fitted to the signal itself, so that it keeps its distribution
// and its memory. A draw depends only on `seed` and on its snapshot, counted from `first`, so overlapping
// windows mostly agree. The signal has at least one value.
Symbols with_gaps_filled(Symbols symbols, std::uint64_t seed, std::uint64_t first);

}  // namespace shoal
