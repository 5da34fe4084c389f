#pragma once

#include <cstdint>

namespace shoal {

// What subsets are ranked by. The formulas are in relevance.h.
enum class Index : std::uint8_t { tc, zi, ri };

}  // namespace shoal
