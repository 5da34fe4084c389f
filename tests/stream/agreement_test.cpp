#include <fmt/core.h>

#include <random>

#include "stream/file/file_pipeline.h"
#include "stream/report/graph.h"
#include "tests/support/catch.h"
#include "tests/support/records.h"
#include "tests/support/scratch.h"

namespace shoal::testing {
namespace {

// Two unrelated walks, whose one link fails for so many rows in each hundred, among signals of every awkward
// kind.
std::string awkward_table(int frozen_in_100) {
  std::mt19937 random(1);
  std::normal_distribution<double> noise;
  std::string csv = "time,a,b,coded,count,device_id,mode,run,sent_at\n";
  std::array<double, 2> walks{};
  std::array<double, 2> shown{};
  unsigned count = 0;
  for (int row = 0; row < 1500; ++row) {
    for (double& walk : walks) walk += noise(random);
    if (row % 100 < 100 - frozen_in_100) shown = walks;
    const double coded = row % 50 == 7 ? -9999 : noise(random);
    count += random() % 40;
    csv += fmt::format("{},{:.4f},{:.4f},{:.4f},{},{},{},{},{}\n", 1'700'000'000 + row, shown[0], shown[1],
                       coded, count, row % 7, std::array{"on", "off"}.at(random() % 2), row / 500,
                       3 * count + row);
  }
  return csv;
}

}  // namespace

TEST_CASE("every command agrees on what is missing and how it is coded, and a shared freeze is no tie") {
  const int frozen_in_100 = GENERATE(30, 70);
  const Scratch scratch;
  const FileRun run{.path = scratch.write("in.csv", awkward_table(frozen_in_100))};
  const Settings settings;
  WindowSummary analysed;
  analyze_file(run, settings, [&](const Report& report) {
    analysed = report.heading.window;
    CHECK(report.findings.groups.empty());
    CHECK(report.findings.flows.empty());
  });
  if (frozen_in_100 == 30) {
    CHECK(analysed.variables.at(0).frozen_rows == 450);
    CHECK(analysed.variables.at(2).stand_ins == 30);
  } else {
    CHECK(analysed.set_aside.at(0) == SetAside{"a", Unusable::frozen});
  }

  int compared = 0;
  const auto compare = [&](WindowSummary window) {
    // A matrix takes rows pair by pair, and so fills no gap.
    for (std::size_t i = 0; i < window.variables.size(); ++i)
      window.variables[i].filled_rows = analysed.variables.at(i).filled_rows;
    CHECK(window.variables == analysed.variables);
    CHECK(window.set_aside == analysed.set_aside);
    CHECK(static_cast<const WindowSpan&>(window) == analysed);
    ++compared;
  };
  rank_file(run, settings, {}, [&](const RankReport& report) { compare(report.heading.window); });
  for (const Measure measure : {Measure::mi, Measure::te}) {
    matrix_file(run, settings, measure, [&](const MatrixReport& report) {
      compare(report.heading.window);
      CHECK(std::ranges::none_of(as_graph(report).edges, &Graph::Edge::linked));
    });
  }
  CHECK(compared == 3);
}

}  // namespace shoal::testing
