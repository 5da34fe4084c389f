#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "stream/populations/population_report.h"
#include "stream/window/window.h"

namespace shoal {

inline constexpr std::size_t kProfilePoints = 64;

// One signal's distribution over a window, as evenly spaced quantiles in the signal's own units.
struct SignalProfile {
  std::vector<Value> levels;
  std::vector<Value> changes;  // Only if it hardly ever falls, like a counter or a clock.
};

// What the fleet view needs of one system's window.
struct Profile {
  std::string system;
  WindowSpan window;
  std::map<std::string, SignalProfile> signals{};
};

// The window's missing values are marked.
Profile make_profile(std::string system, const Window& window, const std::vector<std::string>& ignored);
std::string to_json(const Profile& profile);
// Nothing if the text is no profile. A text value comes back as another, but equal ones stay equal.
std::optional<Profile> parse_profile(std::string_view text);

// A system that is alone in its cluster, while others are not.
struct Outlier {
  struct Difference {
    std::string variable;
    double distance = 0;
  };
  Variable system = 0;
  std::vector<Difference> differences;  // From its nearest system, largest first.
};

struct FleetView {
  PopulationReport network;
  std::vector<WindowSpan> windows;  // By system.
  std::vector<Outlier> apart;
};

// The systems' latest windows as populations. A record is one signal at one level, and levels are cut over
// the whole fleet: each system's own quantiles would make all look alike.
class Fleet {
 public:
  // False, and nothing changes, if the system is new and there are kMaxPopulations already.
  bool update(Profile profile);
  void forget(const std::string& system) { profiles_.erase(system); }

  // Without a threshold, it cuts well beyond the usual distance between neighbours.
  FleetView view(std::optional<double> threshold, const Progress& progress) const;

 private:
  std::map<std::string, Profile> profiles_;
};

std::string to_json(const FleetView& view);

}  // namespace shoal
