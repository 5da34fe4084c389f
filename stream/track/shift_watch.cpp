#include "stream/track/shift_watch.h"

#include <algorithm>
#include <functional>
#include <tuple>
#include <utility>

namespace shoal {
namespace {

constexpr std::size_t kBlocksInWindow = 12;
constexpr std::size_t kShortestBlock = 10;
constexpr std::size_t kLongestBlock = 100;

// The smallest group that holds them all, if any does.
std::string group_holding(const Names& names, const Report& report) {
  for (std::size_t i = 0; const Group& group : report.findings.groups) {
    if (without(names, report.heading.names(group.subset.variables)).empty()) return report.group_ids[i];
    ++i;
  }
  return {};
}

void add_shift(Event& event, const Levels& signal, const LevelShift& shift) {
  event.variables = united(event.variables, {signal.name});
  const auto unless_text = [&](const Moments& moments) {
    return signal.kind == Levels::Kind::text ? std::nullopt : std::optional(moments);
  };
  event.signals.push_back(
      {signal.name, unless_text(shift.before), unless_text(shift.after), shift.divergence});
  if (shift.divergence > event.after) {
    event.before = shift.usual_divergence;
    event.after = shift.divergence;
  }
}

}  // namespace

std::optional<Event> ShiftWatch::follow(std::span<const Levels> signals, const Report& report) {
  const WindowSummary& window = report.heading.window;
  const std::size_t size = window.size();
  const std::size_t block = std::clamp(size / kBlocksInWindow, kShortestBlock, kLongestBlock);
  if (size < 2 * block) return std::nullopt;
  const std::uint64_t first_block = (window.first + block - 1) / block;
  const std::uint64_t end_block = (window.last + 1) / block;

  Event event{.type = EventType::shifted};
  std::map<std::string, Watched> present;
  for (const Levels& signal : signals) {
    Watched& watched = present[signal.name] = watched_[signal.name];
    const auto blocks = [&](std::uint64_t first, std::uint64_t count) {
      return std::span(signal.values).subspan(first * block - window.first, count * block);
    };
    std::optional<LevelShift> shift;
    for (std::uint64_t at = std::max(next_block_, first_block);
         watched.watch && !watched.learn_from && at < end_block; ++at) {
      shift = watched.watch->add_block(blocks(at, 1));
      if (shift) watched.learn_from = at * block;
    }
    if (!watched.watch || watched.learn_from.value_or(UINT64_MAX) <= window.first) {
      if (watched.watch && !shift) shift = watched.watch->moved_on(blocks(end_block - 1, 1));
      watched = {LevelWatch::learn(blocks(first_block, end_block - first_block), block,
                                   signal.kind == Levels::Kind::text),
                 {}};
    }
    if (shift) add_shift(event, signal, *shift);
  }
  watched_ = std::move(present);
  next_block_ = end_block;

  if (event.signals.empty()) return std::nullopt;
  std::ranges::sort(event.signals, std::greater{},
                    [](const SignalShift& signal) { return std::tie(signal.divergence, signal.variable); });
  event.group = group_holding(event.variables, report);
  return event;
}

Names ShiftWatch::unsettled() const {
  Names names;
  for (const auto& [name, watched] : watched_) {
    if (watched.learn_from) names.push_back(name);
  }
  std::ranges::sort(names, natural_less);
  return names;
}

}  // namespace shoal
