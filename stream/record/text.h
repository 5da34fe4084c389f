#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <string>
#include <string_view>
#include <type_traits>

namespace shoal {

// The same on every machine and in every version, since hashes are stored.
std::uint64_t stable_hash(std::string_view text);

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
inline bool is_blank(char c) { return c <= ' ' && (c == ' ' || c == '\t' || c == '\r' || c == '\n'); }

inline std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

// As ==, without a call for the short names that every field of every record is checked by.
inline bool same_text(std::string_view a, std::string_view b) {
  if (a.size() != b.size()) return false;
  const auto same_ends = [&](auto width) {
    const std::size_t last = a.size() - width;
    return std::memcmp(a.data(), b.data(), width) == 0 && std::memcmp(&a[last], &b[last], width) == 0;
  };
  if (a.size() < 2 || a.size() > 16) return a == b;
  if (a.size() >= 8) return same_ends(std::integral_constant<std::size_t, 8>());
  if (a.size() >= 4) return same_ends(std::integral_constant<std::size_t, 4>());
  return same_ends(std::integral_constant<std::size_t, 2>());
}

bool is_utf8(std::string_view text);
bool is_printable(std::string_view text);  // UTF-8 without control characters.
bool equal_ignoring_case(std::string_view a, std::string_view b);

// In any letter case.
inline bool is_any_of(std::string_view text, std::initializer_list<std::string_view> words) {
  for (const std::string_view word : words) {
    if (word.size() == text.size() && equal_ignoring_case(text, word)) return true;
  }
  return false;
}

// A total order in which runs of digits compare as numbers: v2 comes before v10.
bool natural_less(std::string_view a, std::string_view b);

// With control characters spelled out, so that users' text cannot steer a terminal or forge a log line.
std::string printable(std::string_view text);

// No more than so many, and no part of a character.
std::string_view first_bytes(std::string_view text, std::size_t most);

// In quotes, and cut short if it is long.
std::string in_quotes(std::string_view text);

// "1 row", "1,500 rows".
std::string counted(std::uint64_t count, std::string_view noun);
std::string with_commas(std::uint64_t count);

}  // namespace shoal
