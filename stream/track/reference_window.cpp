#include "stream/track/reference_window.h"

#include <map>

namespace shoal {

Names ReferenceWindow::names(const Members& members) const {
  Names result;
  for (const Variable member : members) result.push_back(signals.at(member).name);
  return result;
}

bool ReferenceWindow::is_patchy(Variable signal) const {
  return signal < observations.details.size() && 5 * observations.details[signal].filled.size() > rows();
}

bool ReferenceWindow::has_same_signals(const ReferenceWindow& other) const {
  const auto methods = [](const ReferenceWindow& window) {
    std::map<std::string_view, Method> by_name;
    for (const NamedEncoder& signal : window.signals) by_name[signal.name] = signal.encoder.method;
    return by_name;
  };
  return methods(*this) == methods(other);
}

ReferenceWindow make_reference(const Report& report, const Observations& observations) {
  const WindowSummary& summary = report.heading.window;
  ReferenceWindow window;
  window.observations = {.frame = observations.frame, .breaks = observations.breaks};
  for (const FineDetail& detail : observations.details)
    window.observations.details.push_back({.filled = detail.filled});
  for (const AnalysedVariable& variable : summary.variables)
    window.signals.push_back({variable.name, variable.encoder});
  for (const SetAside& variable : summary.set_aside) {
    if (variable.why != Unusable::constant) continue;
    window.signals.push_back({variable.name, {}});
    window.observations.frame.push_back(make_column(Symbols(row_count(observations.frame))));
  }
  for (std::size_t i = 0; const Group& group : report.findings.groups) {
    window.merges.push_back(
        {report.group_ids.at(i++), group.parts, report.is_module(group.subset.variables)});
  }
  for (const Flow& flow : report.findings.flows) {
    if (flow.with.empty())
      window.flows.push_back({flow.from, flow.to, flow.delay});  // A link has one source.
  }
  return window;
}

}  // namespace shoal
