#include "stream/track/reference_window.h"

#include <algorithm>
#include <map>


namespace shoal {

Names ReferenceWindow::names(const Members& members) const {
  Names result;
  for (const Variable member : members) result.push_back(signals.at(member).name);
  return result;
}

bool ReferenceWindow::has_same_signals(const ReferenceWindow& other) const {
  const auto methods = [](const ReferenceWindow& picture) {
    std::map<std::string_view, Method> by_name;
    for (const Signal& signal : picture.signals) by_name[signal.name] = signal.coding.method;
    return by_name;
  };
  return methods(*this) == methods(other);
}

ReferenceWindow take_picture(const Report& report, const Observations& observations) {
  const WindowSummary& window = report.heading.window;
  ReferenceWindow picture;
  picture.rows = row_count(observations.frame);
  for (std::size_t i = 0; i < window.variables.size(); ++i) {
    std::vector<std::uint8_t> symbols(picture.rows);
    std::ranges::transform(observations.frame[i].symbols, symbols.begin(), [](Symbol symbol) {
      return static_cast<std::uint8_t>(std::min<Symbol>(symbol, UINT8_MAX));
    });
    picture.signals.push_back({window.variables[i].name, window.variables[i].coding, std::move(symbols)});
  }
  for (const SetAside& variable : window.set_aside) {
    if (variable.why == Unusable::constant) picture.signals.push_back({variable.name, {}, {}});
  }
  picture.breaks = observations.breaks;
  for (std::size_t i = 0; const Group& group : report.findings.groups) {
    picture.merges.push_back({report.group_ids.at(i++), group.parts, report.is_top_level(group)});
  }
  for (const Flow& flow : report.findings.flows) picture.flows.push_back({flow.from, flow.to, flow.delay});
  return picture;
}

}  // namespace shoal
