#include "stream/window/window.h"

#include <algorithm>
#include <cstdlib>

namespace shoal {
namespace {

// The median step, if three in four are within a quarter of it, as Cadence asks of a live clock.
std::optional<Time> regular_step(const std::vector<Time>& times, Breaks breaks) {
  std::vector<Time> steps;
  for (Row row = 1; row < times.size(); ++row) {
    if (times[row] != kNoTime && times[row - 1] != kNoTime && !std::ranges::binary_search(breaks, row))
      steps.push_back(times[row] - times[row - 1]);
  }
  if (steps.empty()) return std::nullopt;
  const auto middle = steps.begin() + std::ssize(steps) / 2;
  std::ranges::nth_element(steps, middle);
  const Time usual = *middle;
  const auto near =
      std::ranges::count_if(steps, [&](Time step) { return std::abs(step - usual) <= usual / 4; });
  return usual > 0 && 4 * near >= 3 * std::ssize(steps) ? std::optional(usual) : std::nullopt;
}

}  // namespace

WindowSpan Window::span() const {
  const auto time_of = [&](std::size_t row) {
    return row < times.size() && times[row] != kNoTime ? std::optional(times[row]) : std::nullopt;
  };
  return {.first = first,
          .last = first + rows - 1,
          .first_at = time_of(0),
          .last_at = time_of(rows - 1),
          .step = regular_step(times, breaks)};
}

}  // namespace shoal
