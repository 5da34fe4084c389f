#include "stream/pipeline/system_stream.h"

#include <cereal/archives/binary.hpp>
#include <cereal/types/deque.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/vector.hpp>
#include <cmath>
#include <random>
#include <sstream>

#include "tests/support/catch.h"
#include "tests/support/records.h"

namespace shoal::testing {
namespace {

using Lines = std::vector<std::string>;

Record record_at(double second, const std::vector<std::pair<std::string_view, double>>& values) {
  Record record{"s", 1'700'000'000 * kSecond + std::llround(second * kSecond), {}};
  for (const auto& [name, value] : values) record.fields.push_back({name, Value::number(value)});
  return record;
}

// Snapshots are spelled out, with "| " before one that does not follow on.
struct Assembly {
  explicit Assembly(Lines assignments = {}) {
    assignments.emplace_back("input.interval=1s");
    settings = settings_of(assignments);
  }

  std::optional<Cause> add(double second, const std::vector<std::pair<std::string_view, double>>& values) {
    const Assembler before = assembler;
    const Status refusal = assembler.add(record_at(second, values), settings, sink());
    if (!refusal) return std::nullopt;
    CHECK(assembler == before);
    return refusal->cause;
  }
  const Lines& finish() { return assembler.finish(settings, sink()), snapshots; }
  Assembler::Sink sink() {
    return [this](Snapshot snapshot, bool follows_on) {
      std::ranges::sort(snapshot, {}, &Field::name);
      snapshots.push_back((follows_on ? "" : "| ") + spelled(snapshot));
    };
  }

  Settings settings;
  Assembler assembler;
  Lines snapshots;
};

TEST_CASE("any order within the lateness gives the same snapshots") {
  std::mt19937 random(1);
  for (int trial = 0; trial < 10; ++trial) {
    Lines expected;
    std::multimap<double, std::tuple<double, std::string_view, double>> arrivals;
    for (int second = 0; second < 60; ++second) {
      expected.push_back(fmt::format("a={} b={}", second, -second - 1));
      for (const auto& reading :
           {std::tuple{second + 0.1, "a", 99}, {second + 0.6, "a", second}, {second + 0.0, "b", -second - 1}})
        arrivals.emplace(std::get<0>(reading) + random() % 4000 / 1000.0, reading);
    }
    Assembly assembly({"input.lateness=4s"});
    for (const auto& [arrival, reading] : arrivals)
      REQUIRE_FALSE(assembly.add(std::get<0>(reading), {{std::get<1>(reading), std::get<2>(reading)}}));
    CHECK(assembly.snapshots.size() > 45);
    CHECK(assembly.add(45, {{"c", 0}}) == Cause::late);
    CHECK(assembly.finish() == expected);
  }
}

TEST_CASE("a value holds for a bounded time, and a gap makes no rows") {
  Assembly changes({"input.hold=2s"});
  changes.add(0, {{"a", 1}, {"b", 5}});
  changes.add(2, {{"a", 2}});
  changes.add(3, {{"a", 3}});
  changes.add(7, {{"a", 4}});
  CHECK(changes.finish() == Lines{"a=1 b=5", "a=1 b=5", "a=2 b=5", "a=3", "| a=4"});

  Assembly usual;
  for (int second = 0; second < 130; ++second) {
    if (second == 50) continue;
    usual.add(second, {{"a", second}});
    if (second < 20) usual.add(second, {{"drops", second}});
    if (second % 5 == 0) usual.add(second, {{"slow", second}});
    if (second < 20) usual.add(second, {{"valve", second % 2}});
  }
  const Lines& rows = usual.finish();
  REQUIRE(rows.size() == 129);
  CHECK(rows[19] == "a=19 drops=19 slow=15 valve=1");
  CHECK(rows[20] == "a=20 slow=20 valve=1");
  CHECK(rows[50] == "| a=51 slow=45 valve=1");
  CHECK(rows[51] == "a=52 valve=1");
  CHECK(rows[119] == "a=120 slow=120");
}

TEST_CASE("wrong clocks make nothing late and fill no memory, but a true jump is followed") {
  for (const double ahead : {30.0, 1e4, 3e8}) {
    for (const int at : {0, 1, 25}) {
      Assembly assembly({"input.lateness=0"});
      for (int second = 0; second < 50; ++second) {
        if (second == at) assembly.add(second + ahead, {{"b", 0}});
        REQUIRE_FALSE(assembly.add(second, {{"a", second}}));
      }
      CHECK(assembly.snapshots.size() == 47);
      CHECK(assembly.add(1e9, {{"a", 0}}) == Cause::absurd_time);
    }
  }
  Assembly assembly;
  for (int second = 0; second < 400; ++second) {
    REQUIRE_FALSE(assembly.add(second, {{"a", second}}));
    if (second > 5) assembly.add(second + 1e7, {{"b", 0}});
  }
  CHECK(assembly.assembler.take_abandoned() == 394 - 64);
  for (int second = 0; second < 100; ++second)
    REQUIRE_FALSE(assembly.add(5e6 + second, {{"a", -1 - second}}));
  CHECK(assembly.snapshots.at(400) == "| a=-1");
  CHECK(assembly.snapshots.at(480) == "a=-81");
}

struct Stream {
  explicit Stream(const Lines& assignments = {}) : settings(settings_of(assignments)) {}

  Status add(const Record& record) { return stream.add(record, settings, windows); }
  const CodedWindow& whole() { return stream.finish(settings, windows), windows.at(0); }

  Settings settings;
  SystemStream stream;
  std::vector<CodedWindow> windows;
};

TEST_CASE("sensors that have left free their places under the limit") {
  Stream stream({"input.interval=1s", "input.hold=1s", "window.size=5", "limits.variables=4"});
  for (int second = 0; second < 300; ++second) {
    const std::string name = fmt::format("pod{}", second / 15);
    REQUIRE_FALSE(stream.add(record_at(second, {{"a", second % 2}, {name, second % 3}})));
  }
  const SystemStream before = stream.stream;
  CHECK(stream.add(record_at(300, {{"b", 0}, {"c", 0}, {"d", 0}})).value().cause == Cause::limit);
  CHECK(stream.stream == before);
  CHECK(stream.windows.back().summary.variables.back().name == "pod18");
}

TEST_CASE("a stored copy goes on exactly as the original does") {
  for (const char* interval : {"input.interval=1s", "input.interval=null"}) {
    Stream original({interval, "window.size=60", "window.hop=7"});
    Stream restored = original;
    std::mt19937 random(2);
    double total = 0;
    for (int step = 0; step < 600; ++step) {
      Record record =
          record_at(step + std::floor(step / 90.0) * 200 - (random() % 9 == 0 ? random() % 20 : 0.0),
                    {{"count", total += random() % 50}, {"run", step / 250}, {"x", random() % 100}});
      if (step % 4 == 0) record.fields.push_back({"slow", Value::number(random() % 3)});
      REQUIRE(original.add(record).has_value() == restored.add(record).has_value());
      if (step % 13 != 0) continue;
      std::stringstream bytes;
      cereal::BinaryOutputArchive{bytes}(restored.stream);
      restored.stream = {};
      cereal::BinaryInputArchive{bytes}(restored.stream);
      REQUIRE(restored.stream == original.stream);
      REQUIRE(restored.stream.bytes() == original.stream.bytes());
    }
    REQUIRE(restored.windows.size() > 50);
    for (std::size_t i = 0; i < original.windows.size(); ++i) {
      REQUIRE(restored.windows.at(i).summary == original.windows[i].summary);
      REQUIRE(restored.windows[i].observations.frame == original.windows[i].observations.frame);
    }
  }
}

TEST_CASE("snapshots break at a gap in a regular clock, and at nothing less") {
  const auto breaks = [](const std::function<double(int)>& step) {
    Stream stream;
    double second = 0;
    for (int row = 0; row < 300; ++row) stream.add(record_at(second += step(row), {{"a", row % 2}}));
    return stream.whole().summary.breaks;
  };
  std::mt19937 random(3);
  CHECK(breaks([](int row) { return row == 100 ? 60 : row == 200 ? -3600 : 1; }) == 2);
  CHECK(breaks([](int row) { return row % 15 == 0 ? 2 : 1; }) == 0);
  CHECK(breaks([](int row) { return row % 5 == 0 ? 3 : 1; }) == 0);
  CHECK(breaks([](int row) { return row % 10 == 0 ? 1 : 0; }) == 0);
  CHECK(breaks([&](int) { return random() % 1000 - 500.0; }) == 0);
}

TEST_CASE("times and ids are no variables, whatever they are called, unless they are asked for") {
  Stream stream({"coding.variables={ts: quantile}", "limits.symbols=64", "window.size=400"});
  std::mt19937 random(4);
  double sent = 0;
  for (int row = 0; row < 400; ++row) {
    const auto any = [&] { return static_cast<double>(random() % 100'000); };
    Record record = record_at(row, {{"Timestamp", any()},
                                    {"deviceId", any()},
                                    {"ts", any()},
                                    {"response_time", any()},
                                    {"grid", any()},
                                    {"sent_at", sent += 1 + any()},
                                    {"n", row + row / 50},
                                    {"w", 1.7e12 + 1000 * row + random() % 20}});
    record.fields.push_back({"Tag", Value::parse(fmt::format("2024-01-0{}", 1 + row / 100))});
    record.fields.push_back({"word", Value::text(fmt::format("w{}", row % 100))});
    stream.add(record);
  }
  const CodedWindow& window = stream.windows.at(0);
  CHECK(window.summary.set_aside == std::vector<SetAside>{{"Tag", Unusable::time},
                                                          {"Timestamp", Unusable::time},
                                                          {"deviceId", Unusable::identifier},
                                                          {"n", Unusable::steady_change},
                                                          {"sent_at", Unusable::time},
                                                          {"w", Unusable::steady_change},
                                                          {"word", Unusable::too_many_symbols}});
  CHECK(window.levels.size() == 3);
}

TEST_CASE("a counter is coded and tracked by its rates, through a reset") {
  Stream stream({"window.size=200", "window.hop=200"});
  std::mt19937 random(5);
  double total = 0;
  for (int row = 0; row < 400; ++row) {
    const double rate = random() % 3;
    total = row == 300 ? 0 : total + 10 * rate;
    stream.add(record_at(row, {{"rate", rate}, {"total", total}}));
  }
  const CodedWindow& window = stream.windows.at(1);
  CHECK(window.summary.variables.at(1).coding.counter);
  CHECK(window.summary.dropped_rows() == 1);
  CHECK(window.observations.frame.at(0) == window.observations.frame.at(1));
  CHECK(window.levels.at(1).values[7] == 10 * window.levels[0].values[7]);
}

TEST_CASE("what signals show while they are out together is missing, whichever form it takes") {
  using Form = std::function<Value(Value last)>;
  const auto window_with = [](const Form& form, const std::function<bool(int row, int signal)>& is_out) {
    Stream stream;
    std::mt19937 random(6);
    std::normal_distribution<double> noise;
    Record record = record_at(0, {{"a", 0}, {"b", 0}, {"c", 0}});
    for (int row = 0; row < 600; ++row) {
      for (int signal = 0; Field & field : record.fields)
        field.value = is_out(row, signal++) ? form(field.value) : Value::number(noise(random));
      stream.add(record);
    }
    return stream.whole().summary;
  };
  const Form held = [](Value last) { return last; };
  for (const Form& form : {held, Form([](Value) { return Value::number(-9999); }),
                           Form([](Value) { return Value::text("ERR"); })}) {
    const WindowSummary summary =
        window_with(form, [](int row, int signal) { return signal < 2 && row % 100 >= 80; });
    CHECK(summary.dropped_rows() == 120);
    CHECK(summary.variables.size() == 3);
  }
  CHECK(window_with(held, [](int row, int signal) {
          return signal == 0 && row % 100 >= 80;
        }).dropped_rows() == 0);
  CHECK(window_with(held, [](int row, int signal) { return signal < 2 && row % 5 > 0; }).dropped_rows() == 0);
  CHECK(window_with(held, [](int row, int signal) { return signal < 2 && row * row % 23 > 3; }).set_aside ==
        std::vector<SetAside>{{"a", Unusable::frozen}, {"b", Unusable::frozen}});
}

}  // namespace
}  // namespace shoal::testing
