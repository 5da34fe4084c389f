#include "stream/view/json.h"

#include <fmt/format.h>

#include <array>
#include <cmath>

#include "stream/report/json.h"

namespace shoal {
namespace {

WindowView::Text kept(const Json& json) {
  std::string text = dump(json);
  text.shrink_to_fit();
  return std::make_shared<std::string>(std::move(text));
}

double rounded(double figure) { return std::round(1000 * figure) / 1000; }

Json roster_json(const WindowSummary& window) {
  Json json = {{"variables", Json::array()}, {"set_aside", Json::array()}};
  for (const AnalysedVariable& variable : window.variables) json["variables"].push_back(variable.name);
  for (const auto& [name, why] : window.set_aside)
    json["set_aside"].push_back({{"variable", name}, {"detail", explain(why)}});
  return json;
}

Json notes_json(const Report& report) {
  Json notes = array_of(report.findings.drivers,
                        [&](const Driver& driver) { return sentence_for(driver, report.heading); });
  if (report.searched && report.findings.groups.empty()) notes.push_back(explain_no_groups(report));
  return notes;
}

// The likeliest cause first.
std::vector<std::string> ranked_variables(const WatchEvent& event) {
  std::vector<std::string> names;
  for (const Suspect& suspect : event.incident.suspects) names.push_back(suspect.variable);
  return names;
}

Json outline_json(const Report& report, std::optional<std::int64_t> reported) {
  const WindowSpan& window = report.heading.window;
  Json json = window_json(window);
  json.update({{"reported", or_null(reported)},
               {"groups", Json::array()},
               {"flows", Json::array()},
               {"events", Json::array()},
               {"notes", notes_json(report)},
               {"searched", report.searched},
               {"caveats", report.heading.caveats}});
  for (std::size_t i = 0; const Group& group : report.findings.groups) {
    json["groups"].push_back({{"id", report.group_ids[i++]},
                              {"members", group.subset.variables},
                              {"module", report.is_module(group.subset.variables)},
                              {"strength", rounded(group.subset.rescaled_integration.value_or(0))}});
  }
  for (const Flow& flow : report.findings.flows) {
    json["flows"].push_back({{"from", flow.from},
                             {"to", flow.to},
                             {"delay", flow.delay},
                             {"delay_seconds", seconds_json(window.duration_of(flow.delay))},
                             {"te", rounded(flow.te)}});
    if (!flow.with.empty()) json["flows"].back()["with"] = flow.with;
  }
  for (const WatchEvent& event : report.watch_events) {
    json["events"].push_back({{"type", name_of(event.type)},
                              {"snapshot", event.raised.snapshot},
                              {"time", time_json(event.raised.time)},
                              {"message", event.message},
                              {"variables", ranked_variables(event)}});
  }
  for (const Event& event : report.events) {
    json["events"].push_back({{"type", name_of(event.type)},
                              {"snapshot", window.last},
                              {"time", time_json(window.last_at)},
                              {"message", sentence_for(event, window)},
                              {"variables", event.variables}});
  }
  return json;
}

std::string trace_json(const Trace& trace) {
  constexpr std::array<std::string_view, 3> kKinds{"number", "rate", "text"};
  std::string points;
  for (const std::uint8_t point : trace.points) {
    if (!points.empty()) points += ',';
    points += point == Trace::kMissing ? "null" : std::to_string(point);
  }
  return fmt::format(R"({{"name":{},"kind":"{}","low":{},"high":{},"points":[{}]}})", dump(trace.name),
                     kKinds.at(static_cast<std::size_t>(trace.kind)), trace.low, trace.high, points);
}

}  // namespace

WindowView make_view(const Report& report, const CodedWindow& window, std::optional<std::int64_t> reported) {
  return {.window = window.summary,
          .events = report.watch_events.size() + report.events.size(),
          .roster = kept(roster_json(window.summary)),
          .outline = kept(outline_json(report, reported)),
          .detail = std::make_shared<Detail>(make_detail(report, window))};
}

std::string to_json(const Overview& overview) {
  constexpr std::array<std::string_view, 6> kStates{"warming_up", "waiting", "steady",
                                                    "changed",    "behind",  "failing"};
  Json systems = Json::array();
  for (const Listing& system : overview.systems) {
    systems.push_back({{"name", system.name},
                       {"state", kStates.at(static_cast<std::size_t>(system.condition))},
                       {"warm_up", rounded(system.warm_up)},
                       {"last", system.last ? Json(system.last->snapshot) : Json()},
                       {"last_at", time_json(system.last.value_or(Moment()).time)},
                       {"revision", system.revision}});
    if (!system.failure.empty()) systems.back()["failure"] = system.failure;
  }
  return dump({{"systems", std::move(systems)},
               {"unready", overview.unready.empty() ? Json() : Json(overview.unready)},
               {"started", overview.started == 0 ? Json() : Json(overview.started)},
               {"populations", overview.has_populations}});
}

std::string timeline_json(const std::string& system, const History& history) {
  std::vector<std::string_view> rosters;
  std::vector<std::string> windows;
  for (const WindowView& view : history.views()) {
    if (rosters.empty() || rosters.back().data() != view.roster->data()) rosters.emplace_back(*view.roster);
    windows.push_back(fmt::format(R"({{"roster":{},"detailed":{},{})", rosters.size() - 1,
                                  view.detail != nullptr, std::string_view(*view.outline).substr(1)));
  }
  return fmt::format(R"({{"system":{},"thinned_events":{},"rosters":[{}],"windows":[{}]}})", dump(system),
                     history.thinned_events(), fmt::join(rosters, ","), fmt::join(windows, ","));
}

std::string detail_json(const WindowView& view) {
  const Detail& detail = *view.detail;
  std::string window = dump(window_json(view.window));
  window.pop_back();
  std::vector<std::string> traces;
  for (const Trace& trace : detail.traces) traces.push_back(trace_json(trace));
  return fmt::format(R"({},"stride":{},"signals":[{}],"paired":[{}],"shared":[{}]}})", window, detail.stride,
                     fmt::join(traces, ","), fmt::join(detail.paired, ","), fmt::join(detail.shared, ","));
}

std::string error_json(const std::string& message) { return dump({{"error", message}}); }

std::string to_json(const PageStore& store) {
  const WindowView::Text populations = store.populations();
  const Overview overview{.systems = store.listings(), .has_populations = populations != nullptr};
  std::vector<std::string> systems;
  for (const Listing& system : overview.systems) {
    const History history = store.history(system.name).value();
    std::vector<std::string> details;
    for (const WindowView& view : history.views()) {
      if (view.detail) details.push_back(detail_json(view));
    }
    systems.push_back(fmt::format(R"({{"timeline":{},"details":[{}]}})", timeline_json(system.name, history),
                                  fmt::join(details, ",")));
  }
  return fmt::format(R"({{"overview":{},"systems":[{}],"populations":{}}})", to_json(overview),
                     fmt::join(systems, ","), populations ? *populations : "null");
}

}  // namespace shoal
