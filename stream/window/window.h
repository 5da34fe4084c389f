#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "stream/coding/signal.h"

namespace shoal {

struct NamedSignal {
  std::string name;
  Signal signal;
};

// A window before any coding, for analyses that choose their own. Its signals point into `breaks`, so it
// is shared and never copied.
struct Window {
  Window() = default;
  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;

  std::uint64_t first = 0;
  std::size_t size = 0;
  std::vector<Row> breaks;
  std::vector<NamedSignal> variables;  // By name, without the run column.
};

}  // namespace shoal
