#include "stream/file_pipeline.h"

#include "stream/decode/line_reader.h"
#include "stream/workers.h"
#include "tests/support/catch.h"
#include "tests/support/rows.h"
#include "tests/support/scratch.h"

namespace shoal {
namespace {

using Names = std::vector<std::string>;

struct Run {
  Settings settings;
  FileRun file;
  std::vector<Report> reports;
  std::vector<std::string> warnings;

  explicit Run(WindowSettings window = {}, std::size_t threads = 2) {
    settings.window = window;
    settings.threads = threads;
  }

  const std::vector<Report>& analyze(const std::string& name, std::string_view content) {
    const testing::Scratch scratch;
    file.path = scratch.write(name, content);
    file.warn = [this](const std::string& warning) { warnings.push_back(warning); };
    analyze_file(file, settings, [this](const Report& report) { reports.push_back(report); });
    return reports;
  }
};

TEST_CASE("a file is one window, in which the planted groups are found by name") {
  const Report report = Run().analyze("east.csv", testing::Rows(500, 1).csv).at(0);
  std::vector<Names> groups;
  for (const Group& group : report.findings.groups)
    groups.push_back(report.heading.names(group.subset.variables));
  std::ranges::sort(groups);
  CHECK(groups == std::vector<Names>{{"alarm", "v2", "valve"}, {"level", "v10"}});
  CHECK(report.group_ids == Names{"g1", "g2"});
  CHECK(report.heading.window.set_aside == std::vector<SetAside>{{"site", Unusable::constant}});
  CHECK(to_json(report).starts_with(
      R"({"schema":"shoal.report/1","system":"east","window":{"first":0,"last":499},"groups":[{"id":"g1",)"));
}

TEST_CASE("reports come in order, and depend on neither the format nor the threads") {
  const testing::Rows rows(700, 2);
  const WindowSettings window{.size = 200, .hop = 50};
  const std::vector<Report> reports = Run(window, 1).analyze("x.csv", rows.csv);
  REQUIRE(reports.size() == 11);
  for (std::size_t i = 0; i < reports.size(); ++i) CHECK(reports[i].heading.window.first == 50 * i);
  CHECK(Run(window, 4).analyze("x.jsonl", rows.json_lines()) == reports);
}

TEST_CASE("a slid ranking equals that of the window alone") {
  const testing::Scratch scratch;
  const testing::Rows rows(260, 3);
  Settings settings;
  settings.coding.rule.method = Method::symbols;
  const auto rankings = [&](const std::string& content) {
    std::vector<std::vector<ScoredSubset>> all;
    rank_file({.path = scratch.write("x.jsonl", content)}, settings, {.top = 5},
              [&](const RankReport& report) { all.push_back(report.ranking.subsets); });
    return all;
  };
  std::string tail;
  for (std::size_t row = 60; row < 260; ++row) tail += rows.json[row] + '\n';
  const std::vector<ScoredSubset> alone = rankings(tail).at(0);
  REQUIRE(alone.size() == 5);
  settings.window = {.size = 200, .hop = 5};
  CHECK(rankings(rows.json_lines()).at(12) == alone);
}

TEST_CASE("the windows before a bad row are still reported") {
  Run run({.size = 100, .hop = 100}, 4);
  CHECK_THROWS_WITH(run.analyze("x.csv", testing::Rows(350, 4).csv + "1,2\n"), ContainsSubstring("line 352"));
  CHECK(run.reports.size() == 3);
}

TEST_CASE("progress can abandon the work") {
  Run run({.size = 100, .hop = 10});
  run.file.progress = [](std::string_view /*stage*/, double /*done*/) { throw Cancelled(); };
  CHECK_THROWS_AS(run.analyze("x.csv", testing::Rows(300, 5).csv), Cancelled);
  CHECK(run.reports.empty());
}

TEST_CASE("too little input is said, not passed over") {
  CHECK_THROWS_AS(Run().analyze("x.csv", ""), InputError);
  CHECK_THROWS_WITH(Run().analyze("x.csv", "a,b\n"), ContainsSubstring("holds no snapshots"));
  CHECK_THAT(Run().analyze("x.csv", "a,b\n1,2\n").at(0).heading.caveats.at(0),
             ContainsSubstring("Fewer than two"));

  Run run({.size = 10, .hop = 1});
  run.settings.coding.variables["c"].bins = 2;
  CHECK(run.analyze("x.csv", "a,b\n1,2\n").empty());
  CHECK_THAT(run.warnings.at(0), ContainsSubstring(R"(coding.variables names "c")"));
  CHECK_THAT(run.warnings.at(1), ContainsSubstring("no window is full"));
}

}  // namespace
}  // namespace shoal
