#pragma once

#include <cstdint>
#include <optional>

#include "stream/record/limits.h"
#include "stream/record/time.h"

namespace shoal {

struct AssemblyOptions {
  Time interval = kSecond;
  std::optional<Time> lateness{};
  std::optional<Time> hold{};
  std::optional<std::uint64_t> forget_after{};  // Snapshots without a sensor, after which it frees its place.
  Limits limits{};
};

}  // namespace shoal
