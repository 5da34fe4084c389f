#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "config/settings.h"
#include "estimators/networks/populations.h"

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

// Reads a file whose column `by` names each row's population, or a folder of documents.
// Throws InputError and SettingsError.
Census take_census(const std::string& path, const std::string& by, const Settings& settings);

}  // namespace shoal
