#include "stream/daemon/partition.h"

#include <fmt/core.h>

#include <random>
#include <set>

#include "stream/daemon/metrics.h"
#include "stream/log.h"
#include "tests/support/catch.h"
#include "tests/support/scratch.h"

namespace shoal {
namespace {

struct Record {
  Offset offset = 0;
  std::string key;
  std::string value;
};

// Systems at unequal rates, with junk, and with gaps in the offsets as transactions leave them.
std::vector<Record> make_log(std::size_t length, unsigned systems, unsigned seed) {
  std::mt19937 random(seed);
  std::vector<Record> records;
  for (Offset offset = 3; records.size() < length; offset += random() % 9 == 0 ? 2 : 1) {
    const std::string key = fmt::format("s{}", std::min(random() % systems, random() % systems));
    records.push_back(
        {offset, key, random() % 15 == 0 ? "junk" : fmt::format(R"({{"x":{}}})", random() % 1000)});
  }
  return records;
}

Settings with_window(std::size_t size, std::size_t hop) {
  set_log_level(Level::error);
  Settings settings;
  settings.window = {.size = size, .hop = hop};
  settings.coding.rule = {.method = Method::trend, .dead_band = 0};  // Needs the snapshot before the window.
  return settings;
}

// One life of a process that owns the partition.
struct Owner {
  Intake intake;
  Partition partition;
  std::deque<std::shared_ptr<Analysis>> running;
  std::vector<std::string> published;

  explicit Owner(const Settings& settings, const std::optional<Commit>& commit = {})
      : intake(settings), partition({"in", 0}, commit, intake) {}

  void take(const Record& record) {
    const Incoming message{.topic = "in", .offset = record.offset, .key = record.key, .value = record.value};
    if (auto analysis = partition.take(message).analysis) running.push_back(analysis);
  }

  void finish(std::size_t leave_running = 0) {
    for (; running.size() > leave_running; running.pop_front()) running.front()->done = true;
    partition.drain([&](const Partition::Output& output) {
      if (const auto* reject = std::get_if<Reject>(&output)) {
        published.push_back(fmt::format("reject {} {}", reject->offset, reject->refusal.reason));
        return true;
      }
      const Analysis& analysis = *std::get<std::shared_ptr<Analysis>>(output);
      published.push_back(fmt::format("{} {} ", analysis.system, analysis.window.summary.first));
      for (const Column& column : analysis.window.observations.frame) {
        for (const Symbol symbol : column.symbols) published.back() += std::to_string(symbol);
      }
      return true;
    });
  }
};

// Restarts at random, each time from what could then be committed and with analyses unfinished.
std::vector<std::string> run_with_restarts(const Settings& settings, const std::vector<Record>& records,
                                           unsigned restarts, Commit& commit) {
  std::mt19937 random(restarts);
  std::vector<std::string> published;
  for (unsigned life = 0; life <= restarts; ++life) {
    Owner owner(settings, life == 0 ? std::nullopt : std::optional(commit));
    const std::size_t end =
        life == restarts ? records.size() : 1 + random() % (records.size() * (life + 1) / restarts);
    for (std::size_t i = 0; i < end; ++i) {
      if (records[i].offset >= commit.offset) owner.take(records[i]);
    }
    owner.finish(life == restarts ? 0 : random() % 4);
    commit = owner.partition.commit().value_or(commit);
    REQUIRE(commit.metadata.size() <= kMaxMetadataBytes);
    published.insert(published.end(), owner.published.begin(), owner.published.end());
  }
  return published;
}

TEST_CASE("restarts from the commit neither lose, repeat nor renumber anything") {
  for (const auto& [size, hop] : {std::pair{12U, 1U}, {20U, 6U}, {10U, 10U}, {10U, 11U}, {8U, 19U}}) {
    const Settings settings = with_window(size, hop);
    const std::vector<Record> records = make_log(1200, 3, size + hop);
    Commit commit;
    const std::vector<std::string> uninterrupted = run_with_restarts(settings, records, 0, commit);
    REQUIRE(uninterrupted.size() > 100);
    commit = {};
    CHECK(run_with_restarts(settings, records, 40, commit) == uninterrupted);
    CHECK(commit.offset > 900);
  }
}

TEST_CASE("the same holds for more systems than a commit can list") {
  const Settings settings = with_window(4, 2);
  const std::vector<Record> records = make_log(6000, 400, 1);
  Commit commit;
  const std::vector<std::string> uninterrupted = run_with_restarts(settings, records, 0, commit);
  CHECK(to_bookmark(commit).value().marks.empty());
  commit = {};
  CHECK(run_with_restarts(settings, records, 12, commit) == uninterrupted);
}

TEST_CASE("output waits behind an unfinished analysis, and so does the commit") {
  const Settings settings = with_window(2, 2);
  Owner owner(settings);
  for (const Record& record : {Record{0, "a", R"({"x":1})"}, {1, "a", R"({"x":2})"}, {2, "a", "junk"}})
    owner.take(record);
  owner.finish(1);
  CHECK(owner.published.empty());
  CHECK(to_bookmark(owner.partition.commit().value()) == Bookmark{0, 1, {}});
  CHECK(owner.intake.waiting_bytes > 0);
  owner.finish();
  CHECK(owner.published.size() == 2);
  CHECK(to_bookmark(owner.partition.commit().value()) == Bookmark{1, 3, {{stable_hash("a"), {1, 1}}}});
  CHECK(owner.intake.waiting_bytes == 0);
}

TEST_CASE("commits go on through a run of junk, which makes no systems") {
  const Settings settings = with_window(2, 2);
  Owner owner(settings);
  for (Offset offset = 0; offset < 50; ++offset)
    owner.take({offset, std::to_string(offset), R"({"a":1,"a":2})"});
  owner.take({49, "again", "junk"});
  owner.finish();
  CHECK(owner.published.size() == 50);
  CHECK(owner.partition.commit().value().offset == 50);
  CHECK(owner.intake.partitions_of_system.empty());
}

TEST_CASE("a bad key or one system too many is rejected, and the others go on") {
  Settings settings = with_window(2, 2);
  settings.limits.systems = 1;
  Owner owner(settings);
  Offset offset = 0;
  for (const char* key : {"\xff", "a\n", "", "b", ""}) owner.take({offset++, key, R"({"x":1})"});
  owner.finish();
  REQUIRE(owner.published.size() == 4);
  CHECK_THAT(owner.published[0], ContainsSubstring("printable UTF-8"));
  CHECK_THAT(owner.published[1], ContainsSubstring("printable UTF-8"));
  CHECK_THAT(owner.published[2], ContainsSubstring("limits.systems"));
  CHECK(owner.published[3] == "default 0 ");
}

TEST_CASE("a system split over partitions says so, and a revoked partition cancels its analyses") {
  const Settings settings = with_window(2, 1);
  Owner owner(settings);
  std::shared_ptr<Analysis> cancelled;
  {
    Partition other({"in", 1}, std::nullopt, owner.intake);
    for (Offset offset = 0; offset < 2; ++offset) {
      owner.take({offset, "a", R"({"x":1})"});
      cancelled = other.take({.topic = "in", .offset = offset, .key = "a", .value = R"({"x":1})"}).analysis;
    }
    const std::shared_ptr<Analysis> analysis = owner.running.at(0);
    analysis->report.emplace().heading.system = "a";
    owner.finish();
    CHECK_THAT(analysis->report->heading.caveats.at(0), ContainsSubstring("covers only in[0]"));
  }
  CHECK(cancelled->cancelled);
  CHECK(owner.intake.waiting_bytes == 0);
}

TEST_CASE("a commit that shoal did not write, or that the topic no longer reaches, starts afresh") {
  const Commit own = to_commit({100, 120, {{stable_hash("a"), {50, 100}}}});
  CHECK(to_bookmark(own));
  for (const Commit& foreign :
       {Commit{100, ""}, {90, own.metadata}, {100, own.metadata + " 7"}, {100, "shoal/2 64 0"}}) {
    CHECK_FALSE(to_bookmark(foreign));
  }
  const Settings settings = with_window(2, 2);
  Owner owner(settings, own);
  for (Offset offset = 0; offset < 2; ++offset) owner.take({offset, "a", R"({"x":1})"});
  owner.finish();
  CHECK(owner.published == std::vector<std::string>{"a 0 "});
}

TEST_CASE("metrics keep names as text, forget what is gone, and are all in the manual") {
  Metrics metrics;
  metrics.add_analysis("cpu", 0.1);
  const SystemStatus system{R"(a"b\)", {"in", 2}, 0.5, SystemStatus::Figures{.groups = 3}};
  metrics.set_status({.systems = {system}, .lags = {{{"in", 2}, 7}}});
  const std::string text = metrics.render();
  CHECK_THAT(text, ContainsSubstring(R"(shoal_groups{partition="2",system="a\"b\\",topic="in"} 3)"));

  const auto names_after = [](const std::string& page, std::string_view lead) {
    std::set<std::string> names;
    for (std::size_t at = page.find(lead); at != std::string::npos; at = page.find(lead, at + 1)) {
      const std::size_t start = at + lead.size();
      names.insert(page.substr(start, page.find_first_of(" `", start) - start));
    }
    return names;
  };
  CHECK(names_after(testing::read_file(SHOAL_SOURCE_DIR "/docs/metrics.md"), "\n| `shoal_") ==
        names_after(text, "# TYPE shoal_"));

  metrics.set_status({});
  CHECK_THAT(metrics.render(), !ContainsSubstring("partition=\"2\""));
}

}  // namespace
}  // namespace shoal
