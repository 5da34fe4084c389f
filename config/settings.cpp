#include "config/settings.h"

#include <fmt/core.h>

#include <utility>

#include "config/declare.h"
#include "kernels/frame.h"

namespace shoal {
namespace {

Words<Method> methods() {
  return {{"auto", Method::automatic},
          {"symbols", Method::symbols},
          {"quantile", Method::quantile},
          {"change", Method::change},
          {"trend", Method::trend}};
}
Words<Index> indices() { return {{"tc", Index::tc}, {"zi", Index::zi}, {"ri", Index::ri}}; }
Words<Search> searches() {
  return {{"auto", Search::automatic},
          {"exhaustive", Search::exhaustive},
          {"bounded", Search::bounded},
          {"hyress", Search::hyress}};
}
Values<std::size_t> bin_counts() { return count(2, 64); }
Values<double> dead_bands() { return between(0.0, 100.0); }
Values<std::string> name_or_none() {
  return {"a name, or `null` for none", [](const std::string& text) { return text; }, any_text().print};
}

Setting topics(std::string_view key, std::vector<std::string>& field, std::string_view help) {
  return {key,
          help,
          "a list of topic names",
          fmt::format("`[{}]`", field.front()),
          Shape::list,
          [&field](const Given& given) {
            if (given.items.empty()) throw BadValue("expected at least one topic");
            field.clear();
            for (const std::string& item : given.items) {
              if (std::ranges::count(field, item) == 0) field.push_back(parse(topic_name(), item));
            }
          }};
}

Setting properties(std::string_view key, std::map<std::string, std::string>& field, std::string_view help) {
  return {key, help, "a map of names to text", "none", Shape::map, [&field](const Given& given) {
            if (given.items.empty()) throw BadValue("expected text; quote a value that starts with # or !");
            field[std::string(given.entry)] = given.items.front();
          }};
}

Setting overrides(std::string_view key, CodingSettings& coding, std::string_view help) {
  return {key,
          help,
          "a map of names to a method, or to `method`, `bins` and `dead_band`",
          "none",
          Shape::map,
          [&coding](const Given& given) {
            // A variable's name may itself hold dots, so only a known ending is a field.
            const auto variable = [&](std::string_view ending) -> CodingOverride& {
              return coding.variables[std::string(given.entry.substr(0, given.entry.size() - ending.size()))];
            };
            if (given.entry.ends_with(".bins")) {
              variable(".bins").bins = parse(bin_counts(), given);
            } else if (given.entry.ends_with(".dead_band")) {
              variable(".dead_band").dead_band = parse(dead_bands(), given);
            } else {
              variable(given.entry.ends_with(".method") ? ".method" : "").method =
                  parse(one_of(methods()), given);
            }
          }};
}

}  // namespace

std::vector<Setting> declare_settings(Settings& s) {
  StructureOptions& structure = s.analysis.structure;
  FlowOptions& flow = s.analysis.flow;
  std::vector<Setting> declared{
      scalar(
          "backend", s.engine.backend,
          one_of<BackendChoice>({{"auto", BackendChoice::automatic},
                                 {"cpu", BackendChoice::cpu},
                                 {"cuda", BackendChoice::cuda}}),
          "Where counting runs. `auto` redoes a window on the CPU if the GPU fails; `cuda` stops instead."),
      optional("threads", s.threads, count(1, 256), "all cores", "Threads that analyse windows."),
      scalar("seed", s.analysis.seed, between<std::uint64_t>(0, UINT64_MAX),
             "Seeds the surrogates and the reference system. The same data and seed give the same report."),

      scalar("kafka.brokers", s.kafka.brokers, any_text(), "Bootstrap servers, separated by commas."),
      scalar("kafka.group", s.kafka.group, any_text(),
             "The consumer group. A new one starts at the earliest offset."),
      properties("kafka.properties", s.kafka.properties,
                 "Passed to librdkafka's consumer and producer: TLS, SASL, tuning."),

      topics("input.topics", s.input.topics, "Where snapshots come from. The message key names the system."),
      scalar("input.format", s.input.format,
             one_of<Format>({{"auto", Format::automatic}, {"json", Format::json}, {"csv", Format::csv}}),
             "`auto` is JSON on a topic; a file goes by its extension, or else by its first character. "
             "`csv` is for files only."),
      scalar("input.ordered", s.analysis.ordered, true_or_false(),
             "Whether rows follow each other in time. For separate cases, `false` turns off change coding "
             "and flows, and makes surrogates plain shuffles."),
      scalar("input.run_column", s.input.run_column, name_or_none(),
             "Tells separate runs apart. It is not analysed, and no change or flow is measured across a "
             "change of its value."),

      scalar("output.reports", s.output.reports, topic_name(), "Gets one report for each window."),
      scalar("output.events", s.output.events, topic_name(), "Gets one message for each change."),
      scalar("output.rejects", s.output.rejects, topic_name(), "Gets each message that cannot be used."),

      scalar("coding.method", s.coding.rule.method, one_of(methods()),
             "How values become symbols: each distinct value, bins of levels, bins of changes, or "
             "down/steady/up. `auto` chooses for each variable."),
      scalar("coding.bins", s.coding.rule.bins, bin_counts(),
             "Equally filled bins for `quantile` and `change`."),
      scalar("coding.dead_band", s.coding.rule.dead_band, dead_bands(),
             "`trend` calls a change steady up to this share of the signal's mean absolute change."),
      overrides("coding.variables", s.coding,
                "Exceptions by variable, as in `{mode: symbols, level: {method: quantile, bins: 5}}`."),

      optional("window.size", s.window.size, count(2, kMaxRows),
               fmt::format("`{}`; a file is one window", kDaemonWindow), "Snapshots in a window."),
      optional("window.hop", s.window.hop, count(1, 1'000'000'000), "a tenth of the size",
               "Snapshots from one report to the next."),

      scalar("structure.index", structure.index, one_of(indices()), "What subsets are ranked by."),
      scalar("structure.search", structure.search, one_of(searches()),
             "Which subsets are scored: as many as the size of the system allows, all, those up to "
             "`structure.max_size`, or those that the HyReSS heuristic reaches."),
      scalar("structure.max_size", structure.max_size, count(2, 16),
             "The largest subset in a `bounded` search."),
      scalar("structure.evaluations", structure.evaluations, between<std::uint64_t>(0, 10'000'000),
             "The most subsets that one HyReSS search scores. 0 is 1,000 for each variable, up to 100,000."),
      variable_sets(
          "structure.known", s.known_groups, 100,
          "Groups to score and track whatever the search finds, as in `{boiler: [burner, steam]}`."),
      scalar("structure.stop", structure.stop,
             one_of<Stop>({{"calibrated", Stop::calibrated}, {"threshold", Stop::threshold}}),
             "When merging stops. `threshold` is the papers' rule, which also finds groups in noise."),
      scalar("structure.alpha", structure.alpha, between(0.001, 0.2),
             "The share of structureless windows that may show a group, and likewise a flow. Work grows "
             "with its inverse."),
      scalar("structure.threshold", structure.threshold, between(0.0, 1e9),
             "The `threshold` rule merges while the best index is above this."),
      scalar("structure.subsets", structure.subsets, count(0, 1000),
             "Survivors of the first sieve to report."),

      scalar("flow.enabled", flow.enabled, true_or_false(), "Whether to look for flows."),
      scalar("flow.conditional", flow.conditional, true_or_false(),
             "Leaves out a flow that a go-between or a common driver explains."),
      scalar("flow.history", flow.history, count(1, 8),
             "Steps of the target's own past that a source must beat."),
      scalar("flow.max_delay", flow.max_delay, count(1, 100), "Source delays from 1 up to this are tried."),
      scalar("flow.max_states", flow.max_states, count(0, 65'536),
             "A group with more joint states is coarsened to its commonest. 0 suits the window."),

      scalar("limits.table_memory", s.engine.table_bytes, byte_size(std::size_t{1} << 20U),
             "Bounds the counts and surrogates of one window, and all the tables kept between windows."),
      scalar("limits.message_bytes", s.limits.message_bytes, byte_size(1024),
             "The largest message, or row of a file."),
      scalar("limits.name_bytes", s.limits.name_bytes, count(1, 65'536),
             "The longest name of a variable or a system."),
      scalar("limits.variables", s.limits.variables, count(1, 1'000'000),
             "Variables in one system's window."),
      scalar("limits.systems", s.limits.systems, count(1, 10'000'000), "Systems in one process."),

      scalar("http.listen", s.listen, host_and_port(),
             "Serves `/metrics`, `/healthz` and `/readyz`, without authentication. Port 0 picks a free one."),
  };
  for (Setting& setting : declare_daemon_settings(s)) declared.push_back(std::move(setting));
  for (Setting& setting : declare_network_settings(s)) declared.push_back(std::move(setting));
  return declared;
}

void check_together(const Settings& settings) {
  check_network_settings(settings);
  const OutputSettings& output = settings.output;
  for (const auto& [key, topic] : {std::pair{"reports", output.reports}, std::pair{"events", output.events},
                                   std::pair{"rejects", output.rejects}}) {
    if (std::ranges::count(settings.input.topics, topic) > 0) {
      throw SettingsError(fmt::format(
          "output.{}: {} is also in input.topics, so shoal would read its own output", key, topic));
    }
  }
  const auto check_order = [&](const std::string& key, Method method) {
    if (!settings.analysis.ordered && (method == Method::change || method == Method::trend)) {
      throw SettingsError(
          fmt::format("{}: `{}` needs rows in time order, but input.ordered is false", key, name_of(method)));
    }
  };
  check_order("coding.method", settings.coding.rule.method);
  for (const auto& [name, exception] : settings.coding.variables) {
    check_order("coding.variables." + name, exception.method.value_or(Method::automatic));
  }
  if (settings.analysis.flow.max_states == 1) {
    throw SettingsError("flow.max_states: one state carries no information; use 0, or at least 2");
  }
}

CodingRule CodingSettings::rule_for(std::string_view variable) const {
  const auto found = variables.find(variable);
  if (found == variables.end()) return rule;
  return {.method = found->second.method.value_or(rule.method),
          .bins = found->second.bins.value_or(rule.bins),
          .dead_band = found->second.dead_band.value_or(rule.dead_band)};
}

std::string_view name_of(Method method) { return word_for(methods(), method); }
std::string_view name_of(Index index) { return word_for(indices(), index); }
std::string_view name_of(Search search) { return word_for(searches(), search); }

}  // namespace shoal
