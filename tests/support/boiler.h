#pragma once

#include <fmt/core.h>

#include <cstddef>
#include <random>
#include <string>
#include <vector>

namespace shoal::testing {

// A snapshot every 10 s, as JSON: `pressure` and `steam` follow `fuel`, and `draught` goes its own way.
struct Boiler {
  unsigned seed = 1;
  std::size_t fault_from = SIZE_MAX;  // `pressure` is ten times too high for `kFaultRows`.
  std::size_t gap_before = SIZE_MAX;  // An hour passes before this row.

  static constexpr std::size_t kFaultRows = 30;

  std::vector<std::string> rows(std::size_t count) const {
    std::mt19937 random(seed);
    std::normal_distribution<double> noise;
    std::vector<std::string> rows;
    for (std::size_t row = 0; row < count; ++row) {
      const double fuel = noise(random);
      const double factor = row >= fault_from && row - fault_from < kFaultRows ? 10 : 1;
      const double pressure = factor * (80 + 2 * fuel + noise(random) / 4);
      const double steam = 30 + fuel + noise(random) / 4;
      rows.push_back(fmt::format(
          R"({{"time":{},"fuel":{:.3f},"pressure":{:.3f},"steam":{:.3f},"draught":{:.3f}}})",
          1'700'000'000 + 10 * row + (row >= gap_before ? 3600 : 0), fuel, pressure, steam, noise(random)));
    }
    return rows;
  }

  std::string lines(std::size_t count) const {
    std::string text;
    for (const std::string& row : rows(count)) text += row + '\n';
    return text;
  }
};

}  // namespace shoal::testing
