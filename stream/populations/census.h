#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "estimators/populations/populations.h"

namespace shoal {

// Named populations, and how many records of each kind they hold.
struct Census {
  std::vector<std::string> names;
  std::vector<std::uint64_t> sizes;  // In rows, individuals or words.
  std::vector<RecordTally> tallies;
  std::vector<std::string> attributes;  // The columns that make a record.
  std::vector<std::string> caveats;     // Whole sentences.
};

inline constexpr std::size_t kMaxLoci = 24;
inline constexpr std::uint64_t kMaxGametes = 1U << 24U;  // Over all individuals, each's distinct ones.

}  // namespace shoal
