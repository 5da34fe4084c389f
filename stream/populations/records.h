#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>

#include "stream/coding/options.h"
#include "stream/populations/census.h"
#include "stream/window/window.h"

namespace shoal {

// Both tally a table's complete rows, each for its entry of `populations`, and throw InputError.

// A record is the tuple of a row's values. Measurements are binned over all populations together.
void count_rows(const Window& table, const CodingRules& coding, const Members& populations, Census& census);

// How each value was written, by its sort key.
using Spellings = std::unordered_map<std::uint64_t, std::string>;

// A row is a diploid individual, and its records are the 2^loci gametes that it could make.
void count_gametes(const Window& table, const Spellings& spellings, const Members& populations,
                   Census& census);

}  // namespace shoal
