#include "app/demo_view.h"
#include "app/report_view.h"
#include "tests/support/catch.h"

namespace shoal {
namespace {

Report report_on(const std::vector<std::string>& names) {
  Report report;
  report.heading.system = "line-4";
  report.heading.window.last = 999;
  for (const std::string& name : names)
    report.heading.window.variables.push_back({.name = name, .encoder = {}});
  return report;
}

void merge(Report& report, const Members& variables, const std::vector<Members>& parts) {
  Group group;
  group.subset.variables = variables;
  group.subset.integration = 0.5;
  group.subset.ri = 2;
  group.subset.tc = 12.345;
  group.parts = parts;
  report.findings.groups.push_back(group);
  if (parts.size() == variables.size())
    report.findings.modules.push_back({.variables = variables, .within = 0.8, .outside = 0.1});
  report.group_ids.push_back('g' + std::to_string(report.group_ids.size() + 1));
}

TEST_CASE("a table lines up coloured and accented cells, and wraps to the width") {
  const Style colour{.colour = true};
  Table table({{"name", Table::Align::wrap}, {"n"}});
  table.add({"température, pression, débit", "1"});
  table.add({colour.bold("x"), "100"});
  CHECK(table.draw({.colour = false, .width = 22}) ==
        "  name               n\n"
        "  température,       1\n"
        "  pression, débit\n"
        "  \033[1mx\033[0m                100\n");
}

TEST_CASE("modules come first and the hierarchy follows, with names kept as text") {
  Report report = report_on({"a", "b", "c", "d", "e", "f\033[2J"});
  merge(report, {0, 1}, {{0}, {1}});
  merge(report, {2, 3}, {{2}, {3}});
  merge(report, {0, 1, 2, 3, 4}, {{0, 1}, {2, 3}, {4}});
  report.findings.flows.push_back({.from = {5}, .to = {0, 1}, .te = 0.25, .d = 1, .delay = 3, .p = 0.01});
  const std::string text = draw(report, {});
  CHECK_THAT(text, ContainsSubstring("  g1  a, b         0.80     0.10\n"
                                     "  g2  c, d         0.80     0.10\n"
                                     "  In no module: e, f\\x1b[2J\n"));
  CHECK_THAT(text, ContainsSubstring("  g3  g1 + g2 + e        0.500  12.35  –\n"));
  CHECK_THAT(text, ContainsSubstring("f\\x1b[2J  →  g1 (a, b)      3  0.250  1.00  0.010\n"));
  CHECK(text.find('\033') == std::string::npos);
}

TEST_CASE("the demo owns up to what was missed and what was not planted") {
  Report report = report_on({"coolant_flow", "coolant_temp", "pump_amps", "tank_level"});
  merge(report, {0, 1}, {{0}, {1}});
  merge(report, {2, 3}, {{2}, {3}});
  DemoView view({});
  const std::string first = view.draw(report);
  CHECK_THAT(first, ContainsSubstring("found 1 of 5, and 1 more"));
  CHECK_THAT(first, ContainsSubstring("✓  cooling") && ContainsSubstring("✗  boiler"));
  CHECK_THAT(first, ContainsSubstring("pump_amps, tank_level"));
  CHECK(view.draw(report) == "snapshots     0 to   999  found 1 of 5, and 1 more\n");
}

}  // namespace
}  // namespace shoal
