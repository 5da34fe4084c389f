#include "stream/snapshot.h"

#include <algorithm>
#include <array>
#include <charconv>

namespace shoal {

Value Value::parse(std::string_view text) {
  text = trimmed(text);
  const std::string_view digits = text.starts_with('+') ? text.substr(1) : text;
  const char* end = digits.data() + digits.size();
  double parsed = 0;
  const auto [stop, error] = std::from_chars(digits.data(), end, parsed);  // Takes "NaN" and "inf" too.
  if (stop == end && error == std::errc{}) return number(parsed);

  if (equal_ignoring_case(text, "true")) return number(1);
  if (equal_ignoring_case(text, "false")) return number(0);
  constexpr std::array<std::string_view, 5> kBlanks{"", "null", "NA", "N/A", "#N/A"};
  const bool blank = std::ranges::any_of(kBlanks, [&](auto word) { return equal_ignoring_case(text, word); });
  return blank ? Value() : Value::text(text);
}

std::string_view name_of(Cause cause) {
  constexpr std::array<std::string_view, kCauses.size()> kNames{"malformed", "unsupported", "limit", "late",
                                                                "absurd_time"};
  return kNames.at(static_cast<std::size_t>(cause));
}

}  // namespace shoal
