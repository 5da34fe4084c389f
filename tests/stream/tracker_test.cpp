#include "stream/track/tracker.h"

#include <array>
#include <functional>

#include "config/step_options.h"
#include "kernels/random.h"
#include "tests/support/analyses.h"
#include "tests/support/catch.h"

namespace shoal::testing {
namespace {

constexpr std::size_t kWindow = 400;
constexpr std::size_t kChange = 1200;

enum SignalName : std::uint8_t { a, b, c, d, e, f };

// Feeds signals a to f through coding, analysis and tracking. Each is a fair coin unless the script says
// otherwise. Overlapping windows reuse null distributions, as they do by default.
class Story {
 public:
  using Values = std::array<double, 6>;

  explicit Story(std::size_t hop = kWindow / 4) {
    settings.window = {kWindow, hop};
    settings.analysis.structure.search = Search::bounded;
    settings.analysis.structure.max_size = 3;
    settings.analysis.flow.max_delay = 2;
  }

  double like(double value) { return random.uniform() < 0.1 ? random.below(2) : value; }
  double bell() { return random.uniform() + random.uniform() + random.uniform() - 1.5; }

  void tell(const std::function<void(Values&, bool changed)>& script,
            std::size_t rows = kChange + 3 * kWindow) {
    ExecutionContext context{cpu_engine(), "", ignore_progress, {}};
    const MonitorOptions options = monitor_options(settings);
    for (row = 0; row < rows; ++row) {
      Values values{};
      for (double& value : values) value = random.below(2);
      script(values, row >= kChange);
      last = values;
      Snapshot snapshot;
      for (std::size_t i = 0; i < values.size(); ++i) {
        snapshot.push_back({std::string_view("abcdef").substr(i, 1), Value::number(values[i])});
      }
      REQUIRE(monitor_.add({"plant", {}, snapshot}, options, watch_events).ok());
      if (!monitor_.has_due()) continue;
      const MonitoredWindow window = monitor_.cut(options);
      Report& report = reports.emplace_back(make_report("plant", window, settings.analysis, context));
      tracker_.follow(report, window, track_options(settings));
      for (const Event& event : report.events) {
        events.push_back(event);
        sentences.push_back(sentence_for(event, window.summary));
        CHECK(row >= kChange);
      }
    }
  }

    std::vector<WatchEvent> shifts() const {
    std::vector<WatchEvent> found = watch_events;
    std::erase_if(found, [](const WatchEvent& event) { return event.type != WatchEvent::Type::shifted; });
    return found;
  }

  Settings settings;
  Random random{1};
  std::size_t row = 0;
  Values last{};
  std::vector<Report> reports;
  std::vector<Event> events;
  std::vector<std::string> sentences;
  std::vector<WatchEvent> watch_events;

 private:
  Monitor monitor_;
  Tracker tracker_;
};

using Sentences = std::vector<std::string>;

std::string id_of_top_group(const Report& report, const std::string& member) {
  for (std::size_t i = report.findings.groups.size(); i-- > 0;) {
    if (overlap(report.heading.names(report.findings.groups[i].subset.variables), {member}))
      return report.group_ids[i];
  }
  return "none";
}

}  // namespace

TEST_CASE("a group that moves is announced once as gone and once as new, whatever the hop") {
  Story story(GENERATE(20, 100, 400, 500));
  story.tell([&](Story::Values& v, bool changed) {
    if (changed) {
      v[f] = story.like(v[d] != v[e] ? 1 : 0);
    } else {
      v[c] = story.like(v[a] != v[b] ? 1 : 0);
    }
  });
  std::ranges::sort(story.sentences);
  REQUIRE(story.sentences ==
          Sentences{"a, b and c have stopped moving together.", "d, e and f have started to move together."});
  for (const Event& event : story.events) {
    const bool gone = event.type == EventType::dissolved;
    CHECK((gone ? event.before > 4 * event.after : event.after > 4 * event.before));
    CHECK(event.group ==
          (gone ? id_of_top_group(story.reports.front(), "a") : id_of_top_group(story.reports.back(), "d")));
  }
  CHECK(story.events[0].group != story.events[1].group);
}

TEST_CASE("a group keeps its id when a member joins or leaves") {
  const bool joins = GENERATE(true, false);
  Story story;
  story.tell([&](Story::Values& v, bool changed) {
    v[b] = story.like(v[a]);
    v[c] = story.like(v[a]);
    if (changed == joins) v[d] = story.like(v[a]);
  });
  REQUIRE(story.sentences ==
          Sentences{joins ? "d now moves with a, b and c." : "d no longer moves with a, b and c."});
  CHECK(story.events[0].variables == Names{"a", "b", "c", "d"});
  for (const Report& report : story.reports) CHECK(id_of_top_group(report, "a") == story.events[0].group);
}

TEST_CASE("a signal that changes partner leaves one group and then forms another") {
  Story story(40);
  story.tell([&](Story::Values& v, bool changed) { v[b] = story.like(changed ? v[c] : v[a]); });
  CHECK(story.sentences ==
        Sentences{"a and b have stopped moving together.", "b and c have started to move together."});
}

TEST_CASE("a group's end is announced though a signal joins just before it") {
  const std::size_t lead = GENERATE(150, 250, 350);
  Story story(40);
  story.tell([&](Story::Values& v, bool changed) {
    if (!changed) v[b] = story.like(v[a]);
    if (story.row + lead + kWindow / 2 < kChange) v[f] = NAN;
  });
  REQUIRE(story.sentences == Sentences{"a and b have stopped moving together."});
  CHECK(story.events[0].before > 0.35);  // Half of the true tie.
}

TEST_CASE("a late signal is watched too, and its new normal is that after its second step") {
  Story story(40);
  story.tell([&](Story::Values& v, bool changed) {
    v[a] = story.row < 430 ? NAN : story.bell() + (changed ? 5 : 0) + (story.row > kChange + 250 ? 50 : 0);
  });
  CHECK(story.events.empty());
  CHECK(story.watch_events.at(0).raised.snapshot - kChange < 5);
  REQUIRE(story.shifts().size() == 1);
  CHECK(story.shifts()[0].signals.at(0).after.value_or(Moments{}).mean == Approx(55).margin(1));
}

TEST_CASE("a slow sensor that fails to noise leaves its group") {
  Story story;
  story.tell([&](Story::Values& v, bool changed) {
    v[a] = 0.95 * story.last[a] + story.bell();
    v[b] = changed ? 3 * story.bell() : v[a] + story.bell() / 5;
  });
  CHECK(story.sentences == Sentences{"a and b have stopped moving together."});
}

TEST_CASE("marginal groups and slow signals raise nothing") {
  Story story;
  story.tell(
      [&](Story::Values& v, bool /*changed*/) {
        if (story.random.uniform() < 0.19) v[b] = v[a];
        v[c] = story.last[c] + story.bell();
        v[d] = 0.98 * story.last[d] + story.bell();
        v[e] = story.random.uniform() < 0.01 ? 1 : 0;
        v[f] = 7;
      },
      12'000);
  const auto with_group = std::ranges::count_if(
      story.reports, [](const Report& report) { return !report.findings.groups.empty(); });
  CHECK((with_group > 10 && with_group < std::ssize(story.reports) - 10));
  CHECK(story.sentences == Sentences{});
}

TEST_CASE("a flow appears, vanishes or reverses") {
  const auto [before, after, sentence] = GENERATE(table<int, int, std::string>(
      {{0, 1, "a now leads b by 1 snapshot."},
       {1, 0, "a no longer leads b."},
       {1, -1, "b now leads a by 1 snapshot; it used to be the other way round."}}));
  Story story;
  story.tell([&, directions = std::pair(before, after)](Story::Values& v, bool changed) {
    const int direction = changed ? directions.second : directions.first;
    if (direction > 0) v[b] = story.like(story.last[a]);
    if (direction < 0) v[a] = story.like(story.last[b]);
  });
  CHECK(story.sentences == Sentences{sentence});
}

TEST_CASE("a flow that shows only beyond two steps of its target's past is announced when it stops") {
  Story story;
  story.settings.analysis.flow.history = 2;
  double before_last = 0;
  story.tell([&](Story::Values& v, bool changed) {
    if (!changed) v[b] = story.like(story.last[a] != before_last ? 1 : 0);
    before_last = story.last[b];
  });
  REQUIRE(story.sentences == Sentences{"a no longer leads b."});
  CHECK(story.events[0].before == Approx(0.7).margin(0.15));
  CHECK(story.reports[1].calibrated_on == 0);
  CHECK(sentence_for(undone(story.events[0]), {.step = 20 * kSecond}) ==
        "a now leads b by 1 snapshot (20 s).");
}

TEST_CASE("a group that comes and goes within a window is taken back") {
  Story story;
  story.tell([&](Story::Values& v, bool changed) {
    if (changed && story.row < kChange + 200) v[b] = v[a];
  });
  CHECK(story.sentences ==
        Sentences{"a and b have started to move together.", "a and b have stopped moving together."});
}

TEST_CASE("a slow fading is announced") {
  Story story;
  story.tell(
      [&](Story::Values& v, bool /*changed*/) {
        if (story.random.uniform() > static_cast<double>(story.row) / 6000) v[b] = v[a];
      },
      7000);
  CHECK(story.sentences == Sentences{"a and b have stopped moving together."});
}

TEST_CASE("signals that shift together make one event, with their levels") {
  Story story(GENERATE(40, 400));
  double walk = 0;
  story.tell([&](Story::Values& v, bool changed) {
    v[a] = story.bell() + (changed ? 12 : 10);
    v[b] = story.bell() * (changed ? 30 : 1);
    v[c] = (walk += story.bell()) + (changed ? 500 : 0);
    v[d] = story.bell() + (story.row == 700 ? 1e6 : 0);  // A spike is no shift.
  });
  Names shifted;
  for (const WatchEvent& event : story.shifts()) {
    CHECK_FALSE(overlap(shifted, event.variables));
    shifted = united(shifted, event.variables);
    for (const SignalShift& signal : event.signals) {
      if (signal.variable != "a") continue;
      CHECK(signal.before.value_or(Moments{}).mean == Approx(10).margin(0.3));
      CHECK(signal.after.value_or(Moments{}).mean == Approx(12).margin(0.3));
    }
  }
  CHECK(shifted == Names{"a", "b", "c"});
  CHECK(story.events.empty());
}

TEST_CASE("a sensor that sticks is an incident, and leaves its group") {
  Story story;
  story.tell([&](Story::Values& v, bool changed) {
    v[a] = story.bell();
    v[b] = changed ? story.last[b] : v[a] + story.bell() / 4;
  });
  CHECK(story.watch_events.at(0).variables.at(0) == "b");
  CHECK(story.sentences == Sentences{"a and b have stopped moving together."});
}

TEST_CASE("a group whose pattern flips has shifted") {
  Story story(kWindow);
  story.tell([&](Story::Values& v, bool changed) { v[b] = story.like(changed ? 1 - v[a] : v[a]); });
  CHECK(story.sentences == Sentences{"a and b still move together, but in a different pattern."});
}

TEST_CASE("a known group is tracked under its own name") {
  Story story;
  story.settings.known_groups["pumps"] = {"a", "b", "c", "gone"};
  story.tell([&](Story::Values& v, bool changed) {
    v[b] = story.like(v[a]);
    if (!changed) v[c] = story.like(v[a]);
  });
  REQUIRE(story.sentences == Sentences{"c no longer moves with a and b."});
  CHECK(story.events[0].group == "pumps");
  CHECK_THAT(to_json(story.reports.back()),
             ContainsSubstring(R"("name":"pumps","missing":["gone"],"variables":["a","b","c"])") &&
                 ContainsSubstring(R"("loose":["c"])"));
  CHECK_THAT(to_json(story.reports.back().heading, story.events[0]),
             ContainsSubstring(
                 R"("system":"plant","window":{"first":2000,"last":2399,"first_at":null,"last_at":null},)"
                 R"("type":"changed","snapshot":2399,"time":null,)"));
}

TEST_CASE("names in a sentence cannot steer a terminal, and long lists are cut") {
  CHECK(sentence_for({.variables = {"a\x1b[2J", "b", "c", "d", "e", "f", "g"}}, {}).find('\x1b') ==
        std::string::npos);
  CHECK(sentence_for({.variables = {"a", "b", "c", "d", "e", "f", "g"}}, {}) ==
        "a, b, c, d and 3 others have started to move together.");
}

}  // namespace shoal::testing
