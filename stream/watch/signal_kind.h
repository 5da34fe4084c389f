#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>

#include "stream/record/record.h"

namespace shoal::watch {

enum class Kind : std::uint8_t {
  undecided,
  number,
  counter,  // Watched by what it gains.
  text,
  ignored,  // Dates, clocks, row numbers and free text.
};

// By name: signals whose first values misled, and what they have since shown themselves to be. Undecided
// where only their level misled.
using Corrections = std::map<std::string, Kind>;

// From a signal's first values, some of which may be missing. Undecided if too few are not.
Kind kind_of(std::span<const Value> values);

}  // namespace shoal::watch
