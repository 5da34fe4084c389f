#include "stream/record/status.h"

#include <fmt/core.h>

#include <array>

#include "stream/record/text.h"

namespace shoal {

std::string_view name_of(Cause cause) {
  constexpr std::array<std::string_view, kCauses.size()> kNames{"malformed", "unsupported", "limit", "late",
                                                                "absurd_time"};
  return kNames.at(static_cast<std::size_t>(cause));
}

Refusal message_too_long(std::size_t limit) {
  return {Cause::limit, fmt::format("longer than limits.message_bytes ({})", limit)};
}

Refusal name_too_long(std::string_view name, const Limits& limits) {
  return {Cause::limit, fmt::format("the name {} is longer than limits.name_bytes ({})", in_quotes(name),
                                    limits.name_bytes)};
}

Refusal too_many_variables(const Limits& limits) {
  return {Cause::limit,
          fmt::format("the system would have more than limits.variables ({})", limits.variables)};
}

}  // namespace shoal
