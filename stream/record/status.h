#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

#include "stream/record/limits.h"

namespace shoal {

// A mistake in the settings. The message names the key and holds no secret.
class SettingsError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// A file that cannot be read as it is. The message names the file, the line and the cause.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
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
