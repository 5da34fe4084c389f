#pragma once

#include <cstdint>
#include <span>

#include "stream/record/record.h"

namespace shoal::watch {

enum class Kind : std::uint8_t {
  undecided,
  number,
  counter,  // Watched by what it gains.
  text,
  ignored,  // Dates, clocks, row numbers and free text.
};

// From a signal's first values, some of which may be missing. Undecided if too few are not.
Kind kind_of(std::span<const Value> values);

}  // namespace shoal::watch
