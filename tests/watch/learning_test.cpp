#include <algorithm>
#include <cmath>

#include "tests/support/catch.h"
#include "tests/watch/plant.h"

namespace shoal::testing {
namespace {

using Type = WatchEvent::Type;

Watcher taught(const Table& history, std::size_t rows) {
  Watcher watcher;
  for (std::size_t row = 0; row < rows; ++row) watcher.learn(history.snapshot(row), row > 0);
  REQUIRE(watcher.end_learning());
  return watcher;
}

TEST_CASE("Scores start after 400 snapshots, or at once after healthy history") {
  const Table table = plant(401, 1);
  Watcher watcher;
  feed(watcher, table, 0, 400);
  CHECK_FALSE(watcher.score());
  feed(watcher, table, 400, 401);
  CHECK(watcher.score());

  watcher = taught(table, 100);
  feed(watcher, table, 0, 1);
  CHECK(watcher.score());

  watcher = Watcher();
  for (std::size_t row = 0; row < 10; ++row) watcher.learn(table.snapshot(row), row > 0);
  CHECK_FALSE(watcher.end_learning());
}

TEST_CASE("A few hundred healthy rows and five faulty ones rank the suspects") {
  Table table = plant(305, 1);
  table.move("tank", 300, 5, 40);
  table.move("drain", 301, 4, 40);
  table.move("latency", 300, 5, 12);
  Watcher watcher = taught(table, 300);
  feed(watcher, table, 300, 305);
  REQUIRE_FALSE(watcher.open_incidents().empty());
  const std::vector<Suspect>& suspects = watcher.open_incidents().back()->suspects;
  CHECK(suspects.at(0).variable == "tank");
  CHECK(std::ranges::count(suspects, "latency", &Suspect::variable) == 1);
}

TEST_CASE("The start of a long healthy history counts as much as its end") {
  Random random(1);
  Table history(150'000);
  history.add("load",
              [&](std::size_t row) { return normal(random) + (row < 5000 && row % 500 == 250 ? 30 : 0); });
  Table live(3000);
  live.add("load", [&](std::size_t row) { return normal(random) + (row == 2500 ? 30 : 0); });
  Watcher watcher = taught(history, history.rows());
  CHECK(feed(watcher, live, 0, live.rows()).empty());
  CHECK_FALSE(watch_all(live).empty());
}

TEST_CASE("A change that lasts becomes the new normal, and says so") {
  Table table = plant(6000, 1);
  table.move("heat", 2000, 4000, 50);
  table.move("heat", 5000, 30, -50);
  const Events events = watch_all(table);
  const Events shifts = of_type(events, Type::shifted);
  REQUIRE(shifts.size() == 1);
  const WatchEvent& shift = shifts[0];
  CHECK(shift.raised.snapshot == Approx(3000).margin(10));
  CHECK(shift.variables == Names{"heat"});
  REQUIRE(shift.signals.size() == 1);
  CHECK(shift.signals[0].before.value().mean == Approx(60).margin(1));
  CHECK(shift.signals[0].after.value().mean == Approx(110).margin(2));
  CHECK(shift.signals[0].after.value().deviation == Approx(std::sqrt(33)).margin(0.5));
  CHECK(shift.before < 0.1);
  CHECK(shift.after == Approx(1).margin(0.01));
  CHECK_THAT(shift.message, ContainsSubstring("the new normal: heat averages 1"));

  // The old level is now the fault.
  const Events closed = of_type(events, Type::closed);
  REQUIRE(closed.size() == 2);
  CHECK(closed[0].raised == shift.raised);
  CHECK(closed[1].incident.began.snapshot == 5000);
}

TEST_CASE("A tie or a sensor that stays lost becomes normal too") {
  Table table = plant(5000, 1);
  Random random(2);
  std::string sentence;
  SECTION("a parity") {
    table.change("lamp", 2000, 3000, [&](double) { return random.below(2); });
    sentence = "no longer follows";
  }
  SECTION("a sensor") {
    table.set("inflow", 2000, 3000, NAN);
    sentence = "inflow is no longer sent";
  }
  const Events events = watch_all(table);
  CHECK(of_type(events, Type::opened).size() == 1);
  const Events shifts = of_type(events, Type::shifted);
  REQUIRE(shifts.size() == 1);
  CHECK_THAT(shifts[0].message, ContainsSubstring(sentence));
  CHECK(shifts[0].after > shifts[0].before);
  CHECK(events.back().type == Type::closed);
}

TEST_CASE("Without adapting, what was first learnt stays normal") {
  Table table = plant(4000, 1);
  table.set("drift", 0, 4000, 0);
  table.move("heat", 1500, 2500, 50);
  const Events events = watch_all(table, {.adapt = false});
  CHECK(of_type(events, Type::opened).size() == 1);
  CHECK(of_type(events, Type::closed).empty());
  CHECK(of_type(events, Type::shifted).empty());
}

TEST_CASE("A nightly job is learnt as a habit, but a fault that returns at odd times is not") {
  Table table = plant(12'000, 1);
  const bool is_punctual = GENERATE(true, false);
  for (std::size_t night = 1; night <= 10; ++night) {
    const std::size_t onset = 1000 * night + (is_punctual ? 0 : night * night * 137 % 500);
    for (const char* name : {"heat", "speed", "latency"}) table.move(name, onset, 20, 60);
  }
  const Events events = watch_all(table);
  CHECK(of_type(events, Type::shifted).size() == (is_punctual ? 1 : 0));
  const std::size_t opened = of_type(events, Type::opened).size();
  CHECK((is_punctual ? opened <= 7 : opened == 10));
}

TEST_CASE("A signal that appears later is watched too") {
  Table table = plant(2500, 1);
  table.set("heat", 0, 1000, NAN);
  table.move("heat", 2000, 30, 100);
  const Events opened = of_type(watch_all(table), Type::opened);
  REQUIRE(opened.size() == 1);
  CHECK(opened[0].raised.snapshot == 2000);
}

}  // namespace
}  // namespace shoal::testing
