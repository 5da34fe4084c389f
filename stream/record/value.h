#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <string_view>

#include "stream/record/text.h"

namespace shoal {

// One reading in eight bytes: a finite number, a text, or nothing. Analysis only asks whether two
// texts are equal, so a text is kept as a 50-bit hash in the payload of a NaN.
class Value {
 public:
  Value() = default;  // Missing.

  static Value number(double number) {
    return std::isfinite(number) ? Value(std::bit_cast<std::uint64_t>(number + 0.0)) : Value();  // -0 is 0.
  }
  static Value text(std::string_view text) { return Value(kText | (stable_hash(text) & kPayload & ~kDate)); }
  static Value date(std::string_view text) { return Value(Value::text(text).bits_ | kDate); }

  // What a CSV cell or a JSON string means: a number, true or false as 1 or 0, missing, a date, or text.
  static Value parse(std::string_view text) {
    return text.size() == 1 && is_digit(text.front()) ? number(text.front() - '0') : parse_long(text);
  }

  bool is_missing() const { return bits_ == kMissing; }
  bool is_text() const { return (bits_ & ~kPayload) == kText; }
  bool is_date() const { return is_text() && (bits_ & kDate) != 0; }  // Or a time of day.
  bool is_state() const { return is_text() && !is_date(); }
  bool is_number() const { return !std::isnan(as_number()); }
  double as_number() const { return std::bit_cast<double>(bits_); }  // NaN unless it is a number.

  // Equal for equal values, and ascending with numbers.
  std::uint64_t sort_key() const { return (bits_ & kSign) != 0 ? ~bits_ : bits_ | kSign; }

  bool operator==(const Value&) const = default;
  template <class Archive>
  void serialize(Archive& archive) {
    archive(bits_);
  }

 private:
  static constexpr std::uint64_t kSign = 0x8000'0000'0000'0000;
  static constexpr std::uint64_t kText = 0x7ff8'0000'0000'0000;
  static constexpr std::uint64_t kPayload = 0x0007'ffff'ffff'ffff;
  static constexpr std::uint64_t kDate = 0x0004'0000'0000'0000;
  static constexpr std::uint64_t kMissing = kText | kSign;

  explicit Value(std::uint64_t bits) : bits_(bits) {}
  static Value parse_long(std::string_view text);

  std::uint64_t bits_ = kMissing;
};

}  // namespace shoal
