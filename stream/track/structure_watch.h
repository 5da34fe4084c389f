#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "stream/track/differences.h"
#include "stream/track/options.h"
#include "stream/track/reference_window.h"

namespace shoal {

// Announces each lasting change of groups and flows once. Every window is compared with one reference
// window, not with the last, so a slow change adds up until it shows. The reference is renewed once a
// window lies wholly after an announced change.
class StructureWatch {
 public:
  // `disturbed` are the suspects of incidents within this window.
  std::vector<Event> follow(ReferenceWindow latest, const WindowSummary& window, const Names& disturbed,
                            const TrackOptions& options);

  bool operator==(const StructureWatch&) const = default;
  template <class Archive>
  void serialize(Archive& archive) {
    archive(reference_, pending_, announced_, outdated_at_);
  }

 private:
  friend struct Format1;

  struct Detection {
    Difference difference;
    std::uint64_t at = 0;  // The last snapshot of the window that first showed it, or announced it.

    bool operator==(const Detection&) const = default;
    template <class Archive>
    void serialize(Archive& archive) {
      archive(difference, at);
    }
  };

  void weigh(std::vector<Difference> differences, const Names& unsettled, const WindowSummary& window,
             std::vector<Event>& events);
  [[nodiscard]] bool renewal_due(const WindowSummary& window, bool in_flux) const;
  void settle_announced(LinkMeter& now, const WindowSummary& window, std::vector<Event>& events);

  std::optional<ReferenceWindow> reference_;
  std::vector<Detection> pending_;
  std::vector<Detection> announced_;          // Since the reference, or within it.
  std::optional<std::uint64_t> outdated_at_;  // When the variables were first unlike the reference's.
};

}  // namespace shoal
