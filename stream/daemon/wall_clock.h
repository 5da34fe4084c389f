#pragma once

#include <chrono>

#include "stream/record/time.h"

namespace shoal {

inline Time wall_clock() {
  return std::chrono::system_clock::now().time_since_epoch() / std::chrono::microseconds(1);
}

}  // namespace shoal
