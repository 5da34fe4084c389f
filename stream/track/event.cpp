#include "stream/track/event.h"

#include <fmt/core.h>

#include <utility>

namespace shoal {
namespace {

constexpr std::size_t kMostListed = 5;

std::string listed(std::vector<std::string> items) {
  if (items.size() > kMostListed) {
    const std::size_t others = items.size() - kMostListed + 1;
    items.resize(kMostListed);
    items.back() = fmt::format("{} others", others);
  }
  std::string text;
  for (std::size_t i = 0; i < items.size(); ++i) {
    text += (i == 0 ? "" : (i + 1 == items.size() ? " and " : ", ")) + printable(items[i]);
  }
  return text;
}

std::string_view form(const Names& subject, std::string_view one, std::string_view several) {
  return subject.size() == 1 ? one : several;
}

std::string change_sentence(const Event& event) {
  const std::string stayed = listed(without(event.variables, united(event.joined, event.left)));
  if (event.left.empty()) {
    return fmt::format("{} now {} with {}.", listed(event.joined), form(event.joined, "moves", "move"),
                       stayed);
  }
  return fmt::format("{} no longer {} with {}.", listed(event.left), form(event.left, "moves", "move"),
                     stayed);
}

}  // namespace

std::string_view measure_of(EventType type) {
  if (type == EventType::shifted) return "divergence";
  return type >= EventType::flow_appeared ? "transfer_entropy" : "mutual_information";
}

std::string sentence_for(const Event& event, const WindowSpan& window) {
  const std::string from = listed(event.from);
  const std::string to = listed(event.to);
  const std::string_view leads = form(event.from, "leads", "lead");
  std::string lag = counted(event.delay, "snapshot");
  if (const auto duration = window.duration_of(event.delay))
    lag += fmt::format(" ({})", duration_text(*duration));
  switch (event.type) {
    case EventType::appeared:
      return listed(event.variables) + " have started to move together.";
    case EventType::dissolved:
      return listed(event.variables) + " have stopped moving together.";
    case EventType::changed:
      return change_sentence(event);
    case EventType::shifted:
      return listed(event.variables) + " still move together, but in a different pattern.";
    case EventType::flow_appeared:
      return fmt::format("{} now {} {} by {}.", from, leads, to, lag);
    case EventType::flow_vanished:
      return fmt::format("{} no longer {} {}.", from, leads, to);
    case EventType::flow_reversed:
      return fmt::format("{} now {} {} by {}; it used to be the other way round.", from, leads, to, lag);
  }
  return {};
}

Event undone(Event event) {
  constexpr std::array kOpposites{EventType::dissolved,    EventType::appeared,      EventType::changed,
                                  EventType::shifted,      EventType::flow_vanished, EventType::flow_appeared,
                                  EventType::flow_vanished};
  event.type = kOpposites.at(static_cast<std::size_t>(event.type));
  std::swap(event.before, event.after);
  std::swap(event.joined, event.left);
  return event;
}

}  // namespace shoal
