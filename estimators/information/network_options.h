#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

namespace shoal {

enum class Estimator : std::uint8_t { corrected, plugin };

struct NetworkOptions {
  Estimator estimator = Estimator::corrected;
  std::size_t max_bins = 10;         // The finest level that corrected MI tries.
  std::size_t source_history = 1;    // Steps of the source in a transfer entropy.
  std::optional<std::size_t> delay;  // Unset: `corrected` searches, and `plugin` takes 1.
};

inline constexpr std::size_t kMaxModuleSize = 64;  // 41,664 triplets.
inline constexpr std::size_t kMaxPopulations = 2000;

}  // namespace shoal
