#pragma once

#include <optional>
#include <string>
#include <vector>

#include "stream/coding/encoder.h"

namespace shoal {

// How each analysis turns a signal into symbols, once mark_missing() has been over it. All go through
// Encoder::fit, and differ only where their statistics make them.

// Reports and rankings compare each window with the next, so `encoder` lasts from one to the next.
CodedSignal code_for_report(const Signal& signal, Breaks breaks, const CodingOptions& options,
                            Encoder& encoder);

// A matrix takes rows pair by pair, so a constant or a mostly empty signal costs the others nothing, and
// stays in. It tries several numbers of `bins` (0 is the signal's own setting), so `encoder` is chosen
// afresh.
CodedSignal code_for_matrix(const Signal& signal, Breaks breaks, const CodingOptions& options,
                            Changes changes, std::size_t bins, Encoder& encoder);

// Records are separate cases, whose whole numbers may be codes such as alleles or postal districts. So only a
// column with fractions is a measurement, which is cleaned and binned. Gives nothing for any other.
std::optional<Symbols> bin_attribute(Signal column, const CodingRule& rule, Encoder& encoder);

// One signal's values from a whole fleet. Each system's own bins would make all look alike. Empty if it is of
// no use.
Symbols code_across_fleet(Signal pooled);

}  // namespace shoal
