#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "stream/record/time.h"
#include "stream/report/matrix_options.h"

namespace shoal {

enum class RecordKind : std::uint8_t { rows, genotypes, documents };

struct PopulationSettings {
  RecordKind records = RecordKind::rows;
  std::vector<std::string> ignore;
  std::optional<double> threshold;
  std::string language = "english";
  std::optional<std::string> stop_list;  // A path.
};

// What the daemon publishes besides reports, and where.
struct PublishedNetworks {
  bool mi = false;
  bool te = false;
  bool fleet = false;
  std::string mi_topic = "shoal.mi";
  std::string te_topic = "shoal.te";
  std::string fleet_topic = "shoal.fleet";
  std::string profiles_topic = "shoal.profiles";
  Time fleet_every = 10 * kSecond;
  Time forget_after = 3600 * kSecond;

  bool any() const { return mi || te || fleet; }
};

}  // namespace shoal
