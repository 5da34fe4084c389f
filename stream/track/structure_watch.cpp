#include "stream/track/structure_watch.h"

#include <algorithm>
#include <utility>

namespace shoal {
namespace {

// A change must be seen again after this share of the window has been replaced.
constexpr std::uint64_t kLastingParts = 10;

}  // namespace

std::vector<Event> StructureWatch::follow(ReferenceWindow latest, const WindowSummary& window,
                                          const Names& disturbed, const TrackOptions& options) {
  std::vector<Event> events;
  if (reference_) {
    LinkMeter earlier(*reference_, options.flow);
    LinkMeter now(latest, options.flow);
    auto [differences, fading] = find_differences(earlier, now, options.known);
    for (const Detection& known : announced_) {
      if (known.difference.kind == Difference::Kind::loss)
        fading = without(fading, known.difference.event.variables);
    }
    weigh(std::move(differences), united(fading, disturbed), window, events);
    if (!outdated_at_ && !latest.has_same_signals(*reference_)) outdated_at_ = window.last;
    if (!renewal_due(window, !pending_.empty() || !fading.empty())) return events;
    settle_announced(now, window, events);
  }
  reference_ = std::move(latest);
  pending_.clear();
  outdated_at_.reset();
  return events;
}

void StructureWatch::weigh(std::vector<Difference> differences, const Names& unsettled,
                           const WindowSummary& window, std::vector<Event>& events) {
  std::vector<Detection> still_pending;
  for (Difference& difference : differences) {
    const auto same = [&](const Detection& other) { return other.difference.resembles(difference); };
    if (std::ranges::any_of(announced_, same)) continue;
    const auto seen = std::ranges::find_if(pending_, same);
    const std::uint64_t since = seen == pending_.end() ? window.last : seen->at;
    // While a window spans two regimes, whatever differs between them looks tied.
    const bool may_pass = difference.kind != Difference::Kind::loss &&
                          difference.event.type != EventType::flow_reversed &&
                          overlap(difference.event.variables, unsettled);
    const std::uint64_t wait =
        difference.may_reverse || may_pass ? window.size() : window.size() / kLastingParts;
    if (window.last - since < std::max<std::uint64_t>(wait, 1)) {
      still_pending.push_back({std::move(difference), since});
    } else {
      events.push_back(difference.event);
      announced_.push_back({std::move(difference), window.last});
    }
  }
  pending_ = std::move(still_pending);
}

// A renewal would hide a change that is under way, so it waits for that, but not for ever.
bool StructureWatch::renewal_due(const WindowSummary& window, bool in_flux) const {
  std::uint64_t oldest = outdated_at_.value_or(window.last);
  if (!announced_.empty()) oldest = std::min(oldest, announced_.front().at);
  return oldest + (in_flux ? 2 * window.size() : 0) < window.first;
}

// A change that came and went within one window would otherwise leave its announcement standing.
void StructureWatch::settle_announced(LinkMeter& now, const WindowSummary& window,
                                      std::vector<Event>& events) {
  std::erase_if(announced_, [&](const Detection& detection) {
    if (detection.at >= window.first) return false;
    const Difference& difference = detection.difference;
    const std::optional<JackknifeEstimate> strength = now.strength(difference.link);
    if (!strength || difference.kind == Difference::Kind::pattern) return true;
    const bool is_undone = difference.kind == Difference::Kind::gain
                               ? !strength->is_significant() && strength->bits < difference.event.after / 4
                               : strength->is_significant() && strength->bits > difference.event.before / 2;
    if (is_undone) events.emplace_back(undone(difference.event)).after = strength->bits;
    return true;
  });
}

}  // namespace shoal
