#pragma once

#include <functional>
#include <string_view>

namespace shoal {

// Hears how far a stage has come, from 0 to 1, several times a second and from any thread.
// It may throw to abandon the work; the exception reaches the caller unchanged.
using Progress = std::function<void(std::string_view stage, double done)>;

inline void ignore_progress(std::string_view /*stage*/, double /*done*/) {}

}  // namespace shoal
