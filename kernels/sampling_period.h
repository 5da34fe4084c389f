#pragma once

// The sampling period of a slow sensor: for how many rows it holds each reading. Both finders take the
// lengths of its complete runs of one value, and give 1 if those show no clock.
//
// They differ in what a mistake costs and in what they can see. `Cadence`, in stream/assemble, is apart from
// both: it works on timestamps and not on rows, and must answer as each record arrives.

#include <span>

#include "kernels/frame.h"

namespace shoal {

// For coding changes. A wrong period corrupts every symbol, and runs across a break have been left out, so
// nine runs in ten must fit. `current` stands while most do, so that the coding is steady between windows.
Row period_of_levels(std::span<const Row> runs, Row current);

// For surrogates. A missed clock passes for a tie, and dropped rows have shortened many runs unseen, so it
// is enough that one length is common and much shorter ones are rare.
Row period_of_symbols(std::span<const Row> runs);

}  // namespace shoal
