#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "stream/record/limits.h"

namespace shoal {

struct WindowOptions {
  std::optional<std::size_t> size{};  // In snapshots. Unset: all that is added is one window.
  std::size_t hop = 1;
  std::string run_column{};  // A change of its value is a break. Empty: none.
  Limits limits{};
};

}  // namespace shoal
