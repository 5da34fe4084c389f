#pragma once

#include "stream/coding/options.h"
#include "stream/window/window.h"

namespace shoal {

// A link that fails leaves the same mark in every signal behind it, and the marks would make a group of
// them. Every analysis has them taken out first, here, so that all agree on what is missing:
// - the values that signals repeat while they freeze together; and
// - stand-ins for a reading: texts among numbers, and error codes far from the other values.
void mark_missing(Window& window, const CodingOptions& options);

// The second kind alone, for a column that is not in time order.
void drop_stand_ins(Signal& signal, Method method);

// Whether devices are known to send this number in place of a reading.
bool is_error_code(double level);

}  // namespace shoal
