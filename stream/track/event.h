#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "stream/record/names.h"
#include "stream/track/level_watch.h"
#include "stream/window/window.h"

namespace shoal {

enum class EventType : std::uint8_t {
  appeared,
  dissolved,
  changed,
  shifted,
  flow_appeared,
  flow_vanished,
  flow_reversed
};
inline constexpr std::array<std::string_view, 7> kEventTypeNames{
    "appeared", "dissolved", "changed", "shifted", "flow_appeared", "flow_vanished", "flow_reversed"};
inline std::string_view name_of(EventType type) { return kEventTypeNames.at(static_cast<std::size_t>(type)); }

struct SignalShift {
  std::string variable;
  std::optional<Moments> before;  // Text has none.
  std::optional<Moments> after;
  double divergence = 0;

  bool operator==(const SignalShift&) const = default;
  template <class Archive>
  void serialize(Archive& archive) {
    archive(variable, before, after, divergence);
  }
};

struct Event {
  EventType type = EventType::appeared;
  Names variables{};
  std::string group{};  // Its id, or the user's name for it; empty if the event is about no group.
  // In bits: the strength of the tie or the flow, or the divergence from the earlier distribution.
  double before = 0;
  double after = 0;
  Names joined{};  // Of `changed`.
  Names left{};
  Names from{};  // Of a flow.
  Names to{};
  std::size_t delay = 0;
  std::vector<SignalShift> signals{};  // Of `shifted`, most divergent first; none if only their pattern did.

  bool operator==(const Event&) const = default;
  template <class Archive>
  void serialize(Archive& archive) {
    archive(type, variables, group, before, after, joined, left, from, to, delay, signals);
  }
};

// What `before` and `after` measure.
std::string_view measure_of(EventType type);
// One sentence for a person on call.
std::string sentence_for(const Event& event, const WindowSpan& window);
// The event that takes this one back.
Event undone(Event event);

}  // namespace shoal
