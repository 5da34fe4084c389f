#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "stream/coding/options.h"

namespace shoal {

// Why a variable takes no part in a window's analysis.
enum class Unusable : std::uint8_t {
  constant,
  steady_change,
  identifier,
  mostly_missing,
  too_many_gaps,
  run_column,
  time,
  frozen,
  too_many_symbols
};

std::string_view name_of(Unusable why);
std::string_view explain(Unusable why);

// Whether the settings name a field, which makes it a signal whatever its name suggests.
bool is_asked_for(std::string_view name, const CodingOptions& options);
// Why a field's name alone keeps it from being a signal, if it does.
std::optional<Unusable> unusable_by_name(std::string_view name, const CodingOptions& options);

}  // namespace shoal
