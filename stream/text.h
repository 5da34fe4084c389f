#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace shoal {

// The same on every machine and in every version, since hashes are stored.
std::uint64_t stable_hash(std::string_view text);

bool is_utf8(std::string_view text);
std::string_view trimmed(std::string_view text);
bool equal_ignoring_case(std::string_view a, std::string_view b);

// A total order in which runs of digits compare as numbers: v2 comes before v10.
bool natural_less(std::string_view a, std::string_view b);

// With control characters spelled out, so that users' text cannot steer a terminal or forge a log line.
std::string printable(std::string_view text);

// In quotes, and cut short if it is long.
std::string in_quotes(std::string_view text);

// "1 row", "1,500 rows".
std::string counted(std::uint64_t count, std::string_view noun);
std::string with_commas(std::uint64_t count);

}  // namespace shoal
