#include "app/demo_view.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "app/models/plant.h"
#include "app/report_view.h"

namespace shoal {
namespace {

using Align = Table::Align;

// What was planted and what was found, row by row.
class Comparison {
 public:
  Comparison(const Report& report, const Act& act, const Style& style) : report_(report), style_(style) {
    compare_groups(act);
    compare_flows(act);
  }

  std::string table() const { return table_.draw(style_); }

  std::string verdict() const {
    const std::string text = fmt::format("found {} of {}, and {}", found_, planted_,
                                         extra_ == 0 ? "nothing else" : fmt::format("{} more", extra_));
    return found_ == planted_ && extra_ == 0 ? style_.green(text) : style_.yellow(text);
  }

 private:
  std::vector<std::string> names(const Members& members) const { return report_.heading.names(members); }

  void add_planted(const std::string& label, const std::string& planted, const std::string& found) {
    ++planted_;
    found_ += planted == found ? 1 : 0;
    table_.add({planted == found ? style_.green("✓") : style_.yellow("✗"), label, planted,
                found.empty() ? "–" : found});
  }

  void add_extra(const std::string& found) {
    ++extra_;
    table_.add({style_.yellow("+"), "", "–", found});
  }

  void compare_groups(const Act& act) {
    std::vector<std::vector<std::string>> found;
    for (const Module& module : report_.findings.modules) found.push_back(names(module.variables));
    for (const PlantedGroup& planted : act.groups) {
      const bool matched = std::erase(found, planted.variables) > 0;
      add_planted(planted.label, listed(planted.variables), matched ? listed(planted.variables) : "");
    }
    for (const auto& group : found) add_extra(listed(group));
  }

  void compare_flows(const Act& act) {
    const auto label = [&](const std::vector<std::string>& variables) {
      const auto group = std::ranges::find(act.groups, variables, &PlantedGroup::variables);
      return group == act.groups.end() ? listed(variables) : group->label;
    };
    const auto describe = [&](const auto& from, const auto& to, std::size_t delay) {
      return fmt::format("{} → {}, {} later", label(from), label(to), counted(delay, "step"));
    };
    std::vector<std::string> found;
    found.reserve(report_.findings.flows.size());
    for (const Flow& flow : report_.findings.flows)
      found.push_back(describe(names(flow.from), names(flow.to), flow.delay));
    for (const PlantedFlow& flow : act.flows) {
      const std::string planted = describe(flow.from.variables, flow.to.variables, flow.delay);
      add_planted("flow", planted, std::erase(found, planted) > 0 ? planted : "");
    }
    for (const std::string& flow : found) add_extra(flow);
  }

  const Report& report_;
  const Style& style_;
  Table table_{{{""}, {"", Align::left}, {"planted", Align::wrap}, {"found", Align::wrap}}};
  std::size_t planted_ = 0;
  std::size_t found_ = 0;
  std::size_t extra_ = 0;
};

}  // namespace

std::string DemoView::draw(const Report& report) { return compare(report) + draw_events(report, style_); }

std::string DemoView::compare(const Report& report) {
  const WindowSummary& window = report.heading.window;
  const std::string span =
      fmt::format("snapshots {:>5} to {:>5}", with_commas(window.first), with_commas(window.last));
  if (window.first / Plant::kActLength != window.last / Plant::kActLength) {
    const std::uint64_t change = window.last / Plant::kActLength * Plant::kActLength;
    return style_.dim(
               fmt::format("{}  the plant changed at {}, inside this window", span, with_commas(change))) +
           '\n';
  }
  const Act& act = Plant::act_at(window.first);
  const Comparison comparison(report, act, style_);
  const std::string table = comparison.table();
  if (std::exchange(last_table_, table) == table)
    return fmt::format("{}  {}\n", style_.dim(span), comparison.verdict());
  return fmt::format("\n{}  {}\n{}\n{}\n  See it at {}\n\n", style_.bold(span), comparison.verdict(),
                     paragraph(act.story, style_), table, style_.cyan(page_));
}

}  // namespace shoal
