#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "stream/record/names.h"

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

// A change between two windows. Here `shifted` is a group whose members combine in another pattern.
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

  bool operator==(const Event&) const = default;
  template <class Archive>
  void serialize(Archive& archive) {
    archive(type, variables, group, before, after, joined, left, from, to, delay);
  }
};

// What `before` and `after` measure.
std::string_view measure_of(EventType type);
// One sentence for a person on call.
std::string sentence_for(const Event& event, const WindowSpan& window);
// The event that takes this one back.
Event undone(Event event);

}  // namespace shoal
