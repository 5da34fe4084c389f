#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "config/settings.h"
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

struct Field {
  std::string_view name;  // Valid UTF-8, owned by the decoder until it decodes again.
  Value value;
  std::string_view text{};  // As written, unless the format has it as a number. Owned like `name`.
};

// A system's variables at one moment.
using Snapshot = std::vector<Field>;

// No clock that counts nanoseconds reaches past this, which is in 2261, or as far before 1970.
inline constexpr Time kFarthestTime = 9'200'000'000 * kSecond;

// What one message, or a part of one, says about one system: a snapshot, or readings to assemble.
struct Record {
  std::string_view system;  // Printable UTF-8. Owned like a field's name.
  std::optional<Time> time;
  Snapshot fields;
};

enum class Cause : std::uint8_t { malformed, unsupported, limit, late, absurd_time };
inline constexpr std::array kCauses{Cause::malformed, Cause::unsupported, Cause::limit, Cause::late,
                                    Cause::absurd_time};

// Why a message or a row cannot be used.
struct Refusal {
  Cause cause;
  std::string reason;
};

// What became of a step: all went well, or it gives its refusal.
class [[nodiscard]] Status {
 public:
  Status() = default;
  Status(Refusal refusal) : refusal_(std::move(refusal)) {}

  bool ok() const { return !refusal_; }
  const Refusal& refusal() const { return refusal_.value(); }

 private:
  std::optional<Refusal> refusal_;
};

std::string_view name_of(Cause cause);

Refusal message_too_long(std::size_t limit);
Refusal name_too_long(std::string_view name, const Limits& limits);
Refusal too_many_variables(const Limits& limits);

}  // namespace shoal
