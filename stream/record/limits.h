#pragma once

#include <cstddef>

namespace shoal {

struct Limits {
  std::size_t message_bytes = 1'000'000;
  std::size_t nesting = 32;
  std::size_t name_bytes = 512;
  std::size_t variables = 4096;
  std::size_t symbols = 4096;
  std::size_t systems = 10'000;
  std::size_t memory = std::size_t{4} << 30U;  // For all systems' state.
};

}  // namespace shoal
