#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "stream/record/time.h"

namespace shoal {

enum class WhenBehind : std::uint8_t { pause, skip };
enum class UnusableState : std::uint8_t { stop, discard };

struct DaemonSettings {
  std::optional<std::string> replica;  // Unset: a random name for each process.
  WhenBehind when_behind = WhenBehind::pause;
  UnusableState unusable_state = UnusableState::stop;
  Time expire_after = 30 * kDay;
  std::size_t listed_systems = 1000;
  std::size_t page_memory = std::size_t{4} << 20U;
};

}  // namespace shoal
