#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "stream/coding/signal.h"

namespace shoal {

// A link that fails leaves the same mark in every signal behind it, and the marks would make a group of
// them. These find the marks, so that they can be taken as missing.

// Whether devices are known to send this number in place of a reading.
bool is_error_code(double level);

// The signal without what stands in for a reading: texts among numbers, and codes such as -9999 far from the
// other values. Empty if there is none.
std::optional<Signal> without_stand_ins(const Signal& signal);

// The rows, ascending, at which a finely graded signal merely repeats its last value: not by chance, not
// between its regular reports, and not at either end of its range, where it may be off or saturated.
std::vector<Row> frozen_rows(const Signal& signal);

// Keeps of each signal's frozen rows those at which it froze along with another signal.
void keep_shared(std::span<std::vector<Row>> frozen, std::size_t rows);

}  // namespace shoal
