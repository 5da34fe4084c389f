#pragma once

#include <fmt/core.h>

#include <cstddef>
#include <random>
#include <string>
#include <vector>

namespace shoal::testing {

// The same snapshots, written both ways: `alarm` is the parity of `valve` and `v2`, `v10` follows the
// slow `level`, `noise` stands alone, and `site` is constant.
struct Rows {
  std::string csv = "valve,v2,alarm,level,v10,noise,site\n";
  std::vector<std::string> json;

  Rows(std::size_t count, unsigned seed) {
    std::mt19937 random(seed);
    const auto below = [&](unsigned limit) { return static_cast<int>(random() % limit); };
    int level = 300;
    for (std::size_t row = 0; row < count; ++row) {
      const bool open = below(2) == 1;
      const int v2 = below(2);
      const bool alarm = open != (v2 == 1);
      const char* valve = open ? "open" : "shut";
      level += below(41) - 20;
      const double v10 = (10 * level + below(30)) / 100.0;
      const int noise = below(1000);
      csv += fmt::format("{},{},{},{}.0,{},{},north\n", valve, v2, alarm, level, v10, noise);
      json.push_back(
          fmt::format(R"({{"site":"north","v10":{},"alarm":{},"noise":{},"level":{},"v2":{},"valve":"{}"}})",
                      v10, alarm, noise, level, v2, valve));
    }
  }

  std::string json_lines() const {
    std::string text;
    for (const std::string& line : json) text += line + '\n';
    return text;
  }
};

}  // namespace shoal::testing
