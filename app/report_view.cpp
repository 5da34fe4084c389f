#include "app/report_view.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <span>

#include "app/incident_view.h"

namespace shoal {
namespace {

using Align = Table::Align;

std::string bits(double value) { return fmt::format("{:.3f}", std::max(0.0, value)); }

std::string figure(const std::optional<double>& value) {
  if (!value) return "–";
  return fmt::format("{:.{}f}", *value, std::abs(*value) < 1 ? 3 : std::abs(*value) < 100 ? 2 : 0);
}

std::string affinity(const std::optional<double>& value) {
  return value ? fmt::format("{:.2f}", *value) : "–";
}

std::string index_title(Index index) { return index == Index::tc ? "Tc" : index == Index::zi ? "zI" : "RI"; }

std::string index_figure(const ScoredSubset& subset, Index index) {
  const std::optional<double>& value = index == Index::tc   ? subset.tc
                                       : index == Index::zi ? subset.zi
                                                            : subset.ri;
  return !subset.ri && !value ? "isolated" : figure(value);
}

std::string notes(const Heading& heading, const Coverage& coverage, const Style& style) {
  std::string text;
  std::map<Unusable, std::vector<std::string>> set_aside;
  for (const SetAside& variable : heading.window.set_aside) set_aside[variable.why].push_back(variable.name);
  Table table({{"", Align::wrap}, {"", Align::wrap}});
  for (const auto& [why, names] : set_aside) table.add({listed(names), std::string(explain(why))});
  if (!set_aside.empty()) text += section("Set aside", table.draw(style), style);

  std::string lines;
  for (const std::string& caveat : heading.caveats) lines += style.yellow(paragraph(caveat, style));
  std::map<Method, std::size_t> methods;
  for (const AnalysedVariable& variable : heading.window.variables) ++methods[variable.encoder.method];
  std::vector<std::string> codings;
  codings.reserve(methods.size());
  for (const auto& [method, count] : methods) codings.push_back(fmt::format("{} {}", count, name_of(method)));
  if (coverage.evaluated > 0) {
    const std::string most = coverage.screened_out > 0 ? "up to " : "";
    const std::string against =
        coverage.surrogates > 0 ? ", against " + most + counted(coverage.surrogates, "surrogate") : "";
    const std::string all =
        coverage.max_size > 1 ? fmt::format(", including all of up to {} variables", coverage.max_size) : "";
    const std::string sought =
        coverage.hyress_evaluated > 0
            ? fmt::format(" HyReSS chose {} of them, with up to {} variables.",
                          with_commas(coverage.hyress_evaluated), coverage.hyress_max_size)
            : "";
    lines +=
        style.dim(paragraph(fmt::format("Scored {}{}{}.{} Coding: {}.", counted(coverage.evaluated, "subset"),
                                        all, against, sought, listed(codings)),
                            style));
  }
  return text + (lines.empty() ? "" : section("Notes", lines, style)) + '\n';
}

class ReportView {
 public:
  ReportView(const Report& report, const Style& style) : report_(report), style_(style) {
    for (const Group& group : report.findings.groups)
      place_of_.emplace(group.subset.variables, place_of_.size());
  }

  std::string drivers() const {
    std::string lines;
    for (const Driver& driver : report_.findings.drivers)
      lines += paragraph(sentence_for(driver, report_.heading), style_);
    if (lines.empty()) return lines;
    return section("Shared by many",
                   lines + style_.dim(paragraph("Modules and flows are judged beyond this.", style_)),
                   style_);
  }

  std::string modules() const {
    if (report_.findings.groups.empty()) return paragraph(explain_no_groups(report_), style_);
    Table table(
        {{"", Align::left}, {"variables", Align::wrap}, {"within"}, {"outside"}, {"role", Align::left}});
    Members alone(report_.heading.window.variables.size());
    std::iota(alone.begin(), alone.end(), 0);
    for (const Module& module : report_.findings.modules) {
      const std::size_t place = place_of_.at(module.variables);
      const Role role = report_.findings.groups[place].role;
      table.add({style_.cyan(report_.group_ids[place]), names(module.variables), affinity(module.within),
                 affinity(module.outside), role == Role::none ? "" : std::string(name_of(role))});
      for (const Variable member : module.variables) std::erase(alone, member);
    }
    return table.draw(style_) +
           (alone.empty() ? "" : style_.dim(paragraph("In no module: " + names(alone), style_)));
  }

  // The modules from the inside, and then the weaker ties that join them, down to the modules.
  std::string hierarchy() const {
    const auto tree_of = [&](std::string_view title, const auto& is_root) {
      Table table({{"", Align::left},
                   {"variables", Align::wrap},
                   {"integration"},
                   {index_title(report_.heading.index)},
                   {"p"}});
      bool any = false;
      for (std::size_t place = 0; const Group& group : report_.findings.groups) {
        if (is_root(group)) add_branch(table, place, "", "");
        any = any || is_root(group);
        ++place;
      }
      return any ? section(title, table.draw(style_), style_) : "";
    };
    const auto is_module = [&](const Group& group) { return report_.is_module(group.subset.variables); };
    return tree_of("Groups within the modules", is_module) +
           tree_of("Groups above the modules",
                   [&](const Group& group) { return report_.is_top_level(group) && !is_module(group); });
  }

  std::string flows() const {
    std::vector<Flow> between;
    std::vector<Flow> within;
    for (const Flow& flow : report_.findings.flows) {
      const auto holds_both = [&](const Module& module) {
        return std::ranges::includes(module.variables, flow.from) &&
               std::ranges::includes(module.variables, flow.to);
      };
      (std::ranges::any_of(report_.findings.modules, holds_both) ? within : between).push_back(flow);
    }
    const std::string_view none = within.empty() ? "None found." : "None between the modules.";
    return section("Flows", between.empty() ? paragraph(none, style_) : flow_table(between), style_) +
           (within.empty() ? "" : section("Flows within the modules", flow_table(within), style_));
  }

  std::string known() const {
    Table table({{"", Align::left},
                 {"variables", Align::wrap},
                 {"integration"},
                 {"p"},
                 {"not tied to the others", Align::wrap}});
    for (const NamedGroup& named : report_.heading.window.named_groups) {
      if (!named.scored) continue;
      const KnownGroup& group = report_.findings.known.at(*named.scored);
      table.add({style_.cyan(printable(named.name)), names(group.subset.variables),
                 bits(group.subset.integration), figure(group.subset.p), names(group.loose)});
    }
    return report_.findings.known.empty() ? "" : section("Known groups", table.draw(style_), style_);
  }

 private:
  std::string names(const Members& members) const { return listed(report_.heading.names(members)); }

  std::string flow_table(std::span<const Flow> flows) const {
    constexpr std::size_t kMostShown = 20;
    Table table({{"from", Align::left},
                 {""},
                 {"to", Align::left},
                 {"delay"},
                 {"TE"},
                 {"D"},
                 {"p"},
                 {"", Align::left}});
    for (const Flow& flow : flows.first(std::min(kMostShown, flows.size()))) {
      table.add({label(flow.from), "→", label(flow.to), delay_text(flow.delay), bits(flow.te),
                 fmt::format("{:.2f}", flow.d), figure(flow.p),
                 flow.with.empty() ? "" : "jointly with " + label(flow.with)});
    }
    if (flows.size() <= kMostShown) return table.draw(style_);
    const std::string left_out = counted(flows.size() - kMostShown, "weaker flow");
    return table.draw(style_) + style_.dim(paragraph("And " + left_out + ", which --json lists.", style_));
  }

  std::string delay_text(std::size_t delay) const {
    const std::optional<Time> duration = report_.heading.window.duration_of(delay);
    return duration ? fmt::format("{} ({})", delay, duration_text(*duration)) : std::to_string(delay);
  }

  // A group by its id and, if it is small, its members.
  std::string label(const Members& members) const {
    const auto group = place_of_.find(members);
    if (group == place_of_.end()) return names(members);
    const std::string all = names(members);
    return fmt::format(
        "{} {}", style_.cyan(report_.group_ids[group->second]),
        style_.dim('(' + (all.size() <= 22 ? all : counted(members.size(), "variable")) + ')'));
  }

  // A row lists what its merge joined: the groups below it by id, then lone variables.
  void add_branch(Table& table, std::size_t place, const std::string& lead, const std::string& indent) const {
    const Group& group = report_.findings.groups[place];
    std::vector<std::size_t> children;
    std::vector<std::string> parts;
    Members lone;
    for (const Members& part : group.parts) {
      if (const auto child = place_of_.find(part); child != place_of_.end()) {
        if (!report_.is_module(part)) children.push_back(child->second);
        parts.push_back(style_.cyan(report_.group_ids[child->second]));
      } else {
        lone.insert(lone.end(), part.begin(), part.end());
      }
    }
    if (!lone.empty()) parts.push_back(names(lone));
    const std::string joined = fmt::to_string(fmt::join(parts, " + "));
    table.add({style_.dim(lead) + style_.cyan(report_.group_ids[place]), joined,
               bits(group.subset.integration), index_figure(group.subset, report_.heading.index),
               figure(group.subset.p)});
    for (const std::size_t child : children) {
      const bool last = child == children.back();
      add_branch(table, child, indent + (last ? "└ " : "├ "), indent + (last ? "  " : "│ "));
    }
  }

  const Report& report_;
  const Style& style_;
  std::map<Members, std::size_t> place_of_;
};

}  // namespace

std::string section(std::string_view title, const std::string& body, const Style& style) {
  return fmt::format("\n{}\n{}", style.bold(title), body);
}

std::string title(const Heading& heading, const Style& style) {
  const WindowSummary& window = heading.window;
  const std::string times =
      window.first_at && window.last_at
          ? fmt::format("{} to {}, ", rfc3339(*window.first_at), rfc3339(*window.last_at))
          : "";
  return fmt::format("{}  {}snapshots {} to {}, {}\n", style.bold(style.cyan(printable(heading.system))),
                     times, with_commas(window.first), with_commas(window.last),
                     counted(window.variables.size(), "variable"));
}

std::string listed(const std::vector<std::string>& names) {
  std::string text;
  for (const std::string& name : names) text += (text.empty() ? "" : ", ") + printable(name);
  return text;
}

std::string draw_events(const Report& report, const Style& style) {
  std::string text;
  for (const Event& event : report.events)
    text += style.yellow(paragraph("! " + sentence_for(event, report.heading.window), style));
  return text;
}

std::string draw(const Report& report, const Style& style) {
  const ReportView view(report, style);
  std::string incidents;
  for (const WatchEvent& event : report.watch_events) incidents += draw(event, "", style);
  if (!incidents.empty()) incidents = section("Incidents", incidents, style);
  const std::string changes =
      report.events.empty() ? "" : section("Changes", draw_events(report, style), style);
  return title(report.heading, style) + incidents + changes + view.drivers() +
         section("Modules", view.modules(), style) + view.known() + view.flows() + view.hierarchy() +
         notes(report.heading, report.findings.coverage, style);
}

std::string draw(const RankReport& report, const Style& style) {
  const Heading& heading = report.heading;
  Table table(
      {{""}, {"variables", Align::wrap}, {index_title(heading.index)}, {"integration"}, {"MI with rest"}});
  std::size_t place = 0;
  for (const ScoredSubset& subset : report.ranking.subsets) {
    table.add({style.dim(std::to_string(++place)), listed(heading.names(subset.variables)),
               index_figure(subset, heading.index), bits(subset.integration),
               bits(subset.mutual_information)});
  }
  const std::string body = place > 0
                               ? table.draw(style)
                               : paragraph("None: ranking needs at least three usable variables.", style);
  return title(heading, style) + section("Best subsets", body, style) +
         notes(heading, report.ranking.coverage, style);
}

}  // namespace shoal
