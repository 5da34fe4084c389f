#include <fmt/core.h>

#include <cmath>

#include "tests/support/catch.h"
#include "tests/watch/plant.h"

namespace shoal::testing {
namespace {

std::size_t incidents_in(const Table& table, const WatchOptions& options = {}) {
  return of_type(watch_all(table, options), WatchEvent::Type::opened).size();
}

TEST_CASE("Healthy data raises incidents about as rarely as asked") {
  const Table table = plant(60'000, 1);
  CHECK(incidents_in(table) <= 2);
  const std::size_t eager = incidents_in(table, {.false_alarm_every = 1000});
  CHECK(eager >= 10);  // Of 60. A random walk strays for long at a time, which counts once.
  CHECK(eager <= 90);
}

TEST_CASE("Signals that repeat each other, or spike when healthy, raise no more") {
  Random random(1);
  Table table(40'000);
  SECTION("eight copies") {
    for (int copy = 0; copy < 8; ++copy)
      table.add(fmt::format("v{}", copy), [&, source = Random(2)](std::size_t) mutable {
        return normal(source) + 0.1 * normal(random);
      });
  }
  SECTION("heavy tails") {
    for (int signal = 0; signal < 4; ++signal)
      table.add(fmt::format("v{}", signal), [&](std::size_t) { return std::exp(normal(random)); });
  }
  CHECK(incidents_in(table) <= 2);
}

TEST_CASE("Dropouts, slow sensors, ramps and ever new names are habits, not faults") {
  Table table = plant(8000, 1);
  Random random(2);
  table.change("tank", 0, table.rows(), [&](double level) { return random.below(20) == 0 ? NAN : level; });
  table.add("held", [&, level = 0.0](std::size_t row) mutable {
    return row % 10 == 0 ? level = normal(random) : level;
  });
  table.add("sparse", [&](std::size_t row) { return row % 5 == 0 ? normal(random) : NAN; });
  table.add("ramp", [&](std::size_t row) { return 0.01 * static_cast<double>(row) + normal(random); });
  table.add_text("lot", [](std::size_t row) { return fmt::format("lot {}", row / 60); });
  CHECK(incidents_in(table) == 0);
}

TEST_CASE("Dates, row numbers and free text are not watched") {
  Table table = plant(1500, 1);
  table.add_text("day", [](std::size_t row) { return fmt::format("2026-03-{:02}", 1 + row / 700); });
  table.add("row", [](std::size_t row) { return static_cast<double>(row); });
  table.add_text("note", [](std::size_t row) { return fmt::format("note {}", row); });
  table.move("row", 1000, 500, 1e6);
  table.set("note", 1000, 500, NAN);
  CHECK(incidents_in(table) == 0);
}

TEST_CASE("No lag is used across a break") {
  Table table = plant(3000, 1);
  table.change("packets", 2000, 1000, [](double total) { return total + 50'000; });
  const bool follows_on = GENERATE(true, false);
  Watcher watcher;
  Events events = feed(watcher, table, 0, 2000);
  for (std::size_t row = 2100; row < 2200; ++row)
    watcher.add(table.snapshot(row), {.snapshot = row}, row > 2100 || follows_on, {}, events);
  CHECK(events.empty() != follows_on);
}

}  // namespace
}  // namespace shoal::testing
