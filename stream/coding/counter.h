#pragma once

#include <cstddef>

#include "stream/coding/signal.h"

namespace shoal {

// Whether it only rises, but for a few resets to below half of its level. Once a counter, it may rest.
bool is_counter(const Signal& signal, Breaks breaks, bool was_counter);

// What it gained at each step. That is unknown at a reset.
Signal rates_of(const Signal& counter, Breaks breaks, std::size_t period);

// Whether a counter merely counts time or messages, with at most jitter and gaps.
bool is_clock(const Signal& counter, const Signal& rates);

}  // namespace shoal
