#pragma once

#include <optional>
#include <string_view>

#include "config/settings.h"
#include "stream/record/record.h"

namespace shoal {

// Stands for any time past kFarthestTime.
inline constexpr Time kAbsurdTime = INT64_MAX;

Time time_from(double ticks, double ticks_per_second);

// A number in `input.time_unit` or the unit that its size suggests, or a text in `input.time_format` or
// with the year first. A text without a zone is in UTC, and one without a date is on the first day of 1970.
std::optional<Time> read_time(const Field& field, const InputSettings& input);

}  // namespace shoal
