#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "stream/track/event.h"
#include "stream/track/link_meter.h"

namespace shoal {

// A change between two windows that the data bear out, whatever their two reports say.
struct Difference {
  enum class Kind : std::uint8_t { gain, loss, pattern };

  Kind kind = Kind::gain;
  Event event;
  Link link;                 // The strongest evidence.
  Names core;                // The variables whose ties changed.
  bool may_reverse = false;  // A new flow, while the opposite one has yet to fade.

  // Whether both could be sightings of one change.
  [[nodiscard]] bool resembles(const Difference& other) const;

  bool operator==(const Difference&) const = default;
  template <class Archive>
  void serialize(Archive& archive) {
    archive(kind, event, link, core, may_reverse);
  }
};

struct Differences {
  std::vector<Difference> found;
  Names fading;  // In a tie or a flow that has weakened, whether or not it has gone.
};

// Measures every tie and flow that either window's analysis found in both windows.
Differences find_differences(LinkMeter& earlier, LinkMeter& later, const KnownGroups& known);

}  // namespace shoal
