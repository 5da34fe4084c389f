#include <oneapi/tbb/parallel_for.h>

#include "stream/report/report.h"
#include "stream/state/delta.h"
#include "tests/support/analyses.h"
#include "tests/support/catch.h"
#include "tests/support/records.h"
#include "tests/support/systems.h"

namespace shoal::testing {
namespace {

using Firsts = std::vector<std::uint64_t>;

struct Feed : Monitored {
  explicit Feed(std::vector<std::string> assignments = {}) {
    assignments.insert(assignments.begin(), {"window.size=200", "window.hop=50"});
    settings = settings_of(assignments);
  }

  void add(const Frame& frame) {
    constexpr std::array<std::string_view, 5> kNames{"a", "b", "c", "d", "e"};
    for (std::size_t row = 0; row < row_count(frame); ++row) {
      Record record{"s", {}, {}};
      for (std::size_t i = 0; i < frame.size(); ++i)
        record.fields.push_back({kNames.at(i), Value::number(frame[i].symbols[row])});
      Monitored::add(record);
    }
  }

  [[nodiscard]] Report report(std::size_t window) const {
    ExecutionContext context{cpu_engine(), "", ignore_progress, {}};
    return make_report("s", output.windows.at(window), settings.analysis, context);
  }

  [[nodiscard]] Firsts calibrated_on() const {
    Firsts firsts;
    for (std::size_t window = 0; window < output.windows.size(); ++window)
      firsts.push_back(report(window).calibrated_on);
    return firsts;
  }
};

Frame pair_among_strangers(std::size_t rows) {
  Random random(1);
  return joined({followers(random, noise(random, rows, 3), 2, 0.3), grouped(random, 3, rows, 3, 1)});
}

TEST_CASE("a calibration serves for two windows' length, if windows overlap enough") {
  const auto calibrated_on = [](const std::vector<std::string>& assignments) {
    Feed feed(assignments);
    feed.add(pair_among_strangers(650));
    return feed.calibrated_on();
  };
  CHECK(calibrated_on({}) == Firsts{0, 0, 0, 0, 0, 0, 0, 0, 400, 400});
  CHECK(calibrated_on({"window.hop=150"}) == Firsts{0, 150, 300, 450});
  CHECK(calibrated_on({"structure.reuse=false"}) == Firsts{0, 50, 100, 150, 200, 250, 300, 350, 400, 450});
}

TEST_CASE("a calibration is made anew when signals leave or slow down") {
  Frame frame = pair_among_strangers(450);
  const bool leaves = GENERATE(true, false);
  for (Row row = 200; row < 450; ++row) {
    frame[4].symbols[row] = leaves ? 0 : row / 20 % 3;
    if (!leaves) frame[3].symbols[row] = row / 17 % 3;
  }
  Feed feed;
  feed.add(frame);
  const Firsts firsts = feed.calibrated_on();
  CHECK(firsts.at(1) == 0);
  CHECK(firsts.at(4) > 50);
}

TEST_CASE("reports do not depend on which windows were analysed, in what order, or on a restart") {
  const Frame frame = pair_among_strangers(500);
  Feed in_order;
  in_order.add(frame);
  std::vector<Report> expected;
  for (std::size_t window = 0; window < 7; ++window) expected.push_back(in_order.report(window));
  REQUIRE(top_level(expected.back().findings) == std::set<Members>{{0, 1}});

  Feed backwards;
  backwards.add(frame);
  for (std::size_t window = 7; window-- > 0;) CHECK(backwards.report(window) == expected[window]);

  Feed side_by_side;
  side_by_side.add(frame);
  std::vector<Report> reports(7);
  tbb::parallel_for(0, 7, [&](int window) {
    tbb::this_task_arena::isolate([&] { reports[window] = side_by_side.report(window); });
  });
  CHECK(reports == expected);

  Feed cancelled;
  cancelled.add(frame);
  ExecutionContext unwanted{
      cpu_engine(), "", [](std::string_view, double) { throw std::range_error("unwanted"); }, {}};
  CHECK_THROWS_AS(make_report("s", cancelled.output.windows[0], cancelled.settings.analysis, unwanted),
                  std::range_error);
  CHECK(cancelled.report(1) == expected[1]);

  // What is stored is the null distributions if they have been drawn, and otherwise the rows.
  std::map<bool, std::size_t> stored_bytes;
  for (const bool drawn : {false, true}) {
    Feed restarted;
    restarted.add(rows_of(frame, 0, 330));
    if (drawn) CHECK(restarted.report(2) == expected[2]);
    stored_bytes[drawn] = pack(restarted.monitor).size();
    restarted.monitor = unpack_monitor(pack(restarted.monitor));
    restarted.add(rows_of(frame, 330, 170));
    CHECK(restarted.monitor == in_order.monitor);
    CHECK(restarted.report(6) == expected[6]);
  }
  CHECK(stored_bytes[true] != stored_bytes[false]);
}

}  // namespace
}  // namespace shoal::testing
