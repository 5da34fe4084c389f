// A system's first rows are often unlike the rest: it is starting up, or a sensor glitches.

#include <cmath>

#include "tests/support/catch.h"
#include "tests/watch/plant.h"

namespace shoal::testing {
namespace {

using Type = WatchEvent::Type;
using Course = std::function<double(double row, double noise)>;

constexpr std::size_t kFault = 2300;

Table with_signal(const Course& course) {
  Random random(1);
  Table table = groups(4, kFault + 100, 1);
  table.add("x", [&](std::size_t row) { return course(static_cast<double>(row), normal(random)); });
  return table;
}

void check_only_the_fault(const Events& events) {
  const Events opened = of_type(events, Type::opened);
  REQUIRE(opened.size() == 1);
  CHECK(opened[0].raised.snapshot == kFault);
  CHECK(opened[0].incident.suspects.front().variable == "x");
  CHECK_FALSE(opened[0].incident.suspects.front().is_rate);
  CHECK(of_type(events, Type::shifted).empty());
}

TEST_CASE("Misleading first rows raise nothing, and hide no later fault") {
  const auto [name, course] = GENERATE(table<std::string, Course>({
      {"an early glitch", [](double row, double noise) { return row == 50 ? 1e9 : 90 + noise; }},
      {"a later glitch", [](double row, double noise) { return row == 200 ? 6553.5 : 90 + noise; }},
      {"off at first", [](double row, double noise) { return row < 150 ? 0 : 90 + noise; }},
      {"idle at first", [](double row, double noise) { return row < 150 ? noise / 10 : 90 + noise; }},
      {"warming up",
       [](double row, double noise) { return row < 140 ? 20 + row / 2 + noise / 20 : 90 + noise; }},
      {"filling evenly", [](double row, double noise) { return row < 140 ? 20 + row / 2 : 90 + noise; }},
  }));
  INFO(name);
  Table table = with_signal(course);
  table.move("x", kFault, 30, -60);
  check_only_the_fault(watch_all(table));

  Watcher taught;
  for (std::size_t row = 0; row < 1000; ++row) taught.learn(table.snapshot(row), row > 0);
  REQUIRE(taught.end_learning());
  check_only_the_fault(feed(taught, table, 1000, table.rows(), {.adapt = false}));
}

TEST_CASE("A sensor that begins with text is watched once it sends numbers") {
  Table table = with_signal([](double /*row*/, double noise) { return 90 + noise; });
  table.set_text("x", 0, 100, "INIT");
  table.move("x", kFault, 30, 50);
  check_only_the_fault(watch_all(table));
}

TEST_CASE("A sensor that reports every fifteenth snapshot is judged by its own readings") {
  Table table =
      with_signal([](double row, double noise) { return std::fmod(row, 15) == 5 ? 10 + noise : NAN; });
  table.move("x", kFault, 1, 50);
  check_only_the_fault(watch_all(table));
}

TEST_CASE("A counter of rare errors comes to be watched by its rate, so a burst ends") {
  double total = 0;
  const Table table = with_signal([&](double row, double noise) {
    return total += row >= kFault && row < kFault + 20 ? 50 : noise > 2.3 ? 1 : 0;
  });
  const Incident burst = of_type(watch_all(table), Type::closed).back().incident;
  CHECK(burst.suspects.front().is_rate);
  CHECK(burst.began.snapshot == kFault);
  CHECK(burst.ended.value().snapshot < kFault + 25);
}

TEST_CASE("A strange state is an incident three times, and then usual") {
  Table table = groups(4, 3000, 1);
  table.add_text("mode", [](std::size_t /*row*/) { return "auto"; });
  for (const std::size_t row : {600, 950, 1500, 2400}) table.set_text("mode", row, 10, "jammed");
  Events opened = of_type(watch_all(table), Type::opened);
  std::erase_if(
      opened, [](const WatchEvent& event) { return event.incident.suspects[0].reason != Reason::new_state; });
  REQUIRE(opened.size() == 3);
  CHECK(opened[2].raised.snapshot == 1500);
}

}  // namespace
}  // namespace shoal::testing
