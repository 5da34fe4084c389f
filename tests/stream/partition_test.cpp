#include "stream/daemon/partition.h"

#include <fmt/core.h>
#include <zlib.h>

#include <random>
#include <set>
#include <thread>

#include "config/loader.h"
#include "stream/decode/bytes.h"
#include "stream/log/log.h"
#include "tests/support/catch.h"
#include "tests/support/rows.h"
#include "tests/support/scratch.h"

namespace shoal {
namespace {

using Words = std::vector<std::string>;
using Input = std::vector<std::pair<std::string, std::string>>;  // Keys and values.

const std::atomic<bool> kNever = false;

Settings settings_of(const Words& assignments) {
  set_log_level(Level::error);
  SettingSources sources;
  sources.assignments = {"window={size: 40, hop: 13}", "threads=2", "backend=cpu", "structure.alpha=0.1"};
  sources.assignments.insert(sources.assignments.end(), assignments.begin(), assignments.end());
  return load_settings(sources);
}

// Systems at unequal rates, with junk.
Input make_input(std::size_t length, unsigned systems, unsigned seed) {
  std::mt19937 random(seed);
  Input input;
  for (std::string& json : testing::Rows(length, seed).json) {
    const unsigned system = std::min(random() % systems, random() % systems);
    input.emplace_back(fmt::format("s{}", system), random() % 15 == 0 ? "junk" : std::move(json));
  }
  return input;
}

// One system's readings, one to a message, a little out of order, with some that are late or far in the
// future.
Input make_readings(std::size_t seconds, unsigned seed) {
  std::mt19937 random(seed);
  Input input;
  for (std::size_t second = 0; second < seconds; ++second) {
    const unsigned tied = random() % 3;
    for (const char* name : {"a", "b", "c"}) {
      const std::size_t time =
          1'700'000'000 + second - (random() % 50 == 0 ? 30 : 0) + (second == 60 ? 90'000'000 : 0);
      input.emplace_back(
          "s0", fmt::format(R"({{"time":{},"{}":{}}})", time, name, *name == 'c' ? random() % 3 : tied));
    }
  }
  for (std::size_t i = 0; i + 6 < input.size(); i += 7) std::swap(input[i], input[i + 1 + random() % 6]);
  return input;
}

const Words kAssembled{"input={interval: 1s, rekey: false}"};

// What is committed.
struct Log {
  std::vector<Outgoing> state;
  Offset start = 0;  // Of the state that is needed.
  std::map<std::string, Words> output;
  Counts counts;

  Restored restore(const SharedInput& shared) const {
    Recovery recovery;
    for (Offset offset = start; offset < std::ssize(state); ++offset)
      recovery.take({.topic = "", .offset = offset, .key = state[offset].key, .value = state[offset].value});
    Restored restored = std::move(recovery).finish(shared.settings, shared.fingerprint, kNever);
    restored.position = restored.position.value_or(0);
    return restored;
  }
};

// One life of a process that owns the partition.
struct Owner {
  Log& log;
  Settings settings;
  Metrics metrics;
  Analyser analyser{settings, metrics, kNever};
  SharedInput shared;
  Partition partition{{"in", 0}, log.restore(shared), shared};

  Owner(Log& given, Settings chosen, std::size_t state_message_bytes = 3000)
      : log(given),
        settings(std::move(chosen)),
        shared(settings,
               {{"shoal-state-in", state_message_bytes},
                {"shoal-rekeyed", 100'000},
                {"shoal.reports", 100'000},
                {"shoal.events", 100'000},
                {"shoal.rejects", 100'000}},
               analyser) {}

  std::optional<NotNow> take(const std::string& key, const std::string& value) {
    return partition.take({.topic = "in", .offset = partition.position(), .key = key, .value = value});
  }

  void read(const Input& input, std::size_t count = SIZE_MAX) {
    for (; count > 0 && partition.position() < std::ssize(input); --count)
      take(input[partition.position()].first, input[partition.position()].second);
  }

  void commit() {
    const std::shared_ptr<const Batch> batch = partition.stage();
    if (!batch) return;
    for (const Outgoing& message : batch->messages) {
      if (message.topic == "shoal-state-in") {
        log.state.push_back(message);
        continue;
      }
      std::string& text = log.output[message.topic + ' ' + message.key].emplace_back(*message.value);
      for (const auto& [name, value] : message.headers) text += ' ' + value;
    }
    for (const auto& [tally, count] : batch->counts.tallies) log.counts.tallies[tally] += count;
    log.start = state_start_of(batch->commit).value();
    partition.confirm(std::ssize(log.state));
  }

  void finish() {
    while (analyser.pending() > 0) analyser.wait_for_one(std::chrono::milliseconds(10));
    partition.collect();
    commit();
  }

  std::size_t systems() const {
    DaemonStatus status;
    partition.describe(status);
    return status.listed.size();
  }
};

Log run_through(const Input& input, const Settings& settings, Log log = {}) {
  Owner owner(log, settings);
  owner.read(input);
  owner.finish();
  return log;
}

TEST_CASE("crashes at any point neither lose, repeat nor change any output") {
  const unsigned seed = GENERATE(1, 2, 3);
  const Settings settings = settings_of(seed == 3 ? kAssembled : Words());
  const Input input = seed == 3 ? make_readings(500, seed) : make_input(1500, seed * 2, seed);
  std::mt19937 random(seed);
  Log log;
  for (bool more = true; more;) {
    Owner owner(log, settings);
    more = owner.partition.position() < std::ssize(input);
    for (unsigned steps = random() % 8; steps > 0; --steps) {
      owner.read(input, random() % 60);
      const unsigned choice = random() % 4;
      if (choice == 0) owner.finish();
      if (choice == 1) owner.partition.collect();
      if (choice <= 2) owner.commit();
    }
    if (!more) owner.finish();
  }
  const Log unbroken = run_through(input, settings);
  CHECK(unbroken.output.at("shoal.reports s0").size() > 20);
  CHECK(log.output == unbroken.output);
  CHECK(log.counts.tallies.at(Counter::snapshots) == unbroken.counts.tallies.at(Counter::snapshots));
}

TEST_CASE("a restore reads no more after a long history, and a commit does not rewrite the state") {
  const Settings settings = settings_of({"window={size: 2000, hop: 1000000}"});
  const testing::Rows rows(100, 1);
  Log log;
  {
    Owner owner(log, settings, 1'000'000);
    owner.take("quiet", rows.json[0]);
    for (int round = 0; round < 500; ++round) {
      for (const std::string& json : rows.json) owner.take("busy", json);
      owner.finish();
    }
  }
  std::size_t needed = 0;
  for (const Outgoing& message : std::span(log.state).subspan(log.start)) needed += message.bytes();
  const std::size_t window = 2000 * 7 * sizeof(Value);
  CHECK(needed < 10 * window);
  CHECK(log.counts.tallies.at(Counter::state_bytes) > 50 * window);
  CHECK(log.counts.tallies.at(Counter::state_bytes) < 500 * window / 3);
  CHECK(Owner(log, settings).systems() == 2);
}

TEST_CASE("state that is damaged, newer or made under other settings is refused by name") {
  const Settings settings = settings_of({});
  const Input input = make_input(30, 2, 1);
  Log log;
  {
    Owner owner(log, settings, 1'000'000);
    for (int round = 0; round < 3; ++round) {
      owner.read(input, 10);
      owner.finish();
    }
  }
  REQUIRE(log.state.size() == 3);
  CHECK(Owner(log, settings_of({"threads=1", "limits.variables=2", "coding.bins=3", "input.run_column=run"}))
            .systems() == 2);
  CHECK_THROWS_WITH(Owner(log, settings_of({"window.hop=16", "seed=5", "coding.variables.v2=trend"})),
                    "was made under other settings of coding.variables.v2, seed, window.hop");

  std::mt19937 random(1);
  for (int trial = 0; trial < 30; ++trial) {
    Log damaged = log;
    std::string& bytes = *damaged.state[trial % 3].value;
    if (trial < 2) {
      damaged.state.erase(damaged.state.begin() + trial);
    } else if (trial < 10) {
      bytes.resize(random() % bytes.size());
    } else {
      bytes[random() % bytes.size()] ^= 4;
    }
    CHECK_THROWS_WITH(Owner(damaged, settings), ContainsSubstring("is damaged"));
  }

  std::string& bytes = *log.state.back().value;
  constexpr std::size_t kVersionAt = 11;
  constexpr std::size_t kBodyAt = kVersionAt + 8;
  const std::array<std::uint32_t, 2> header{
      99, static_cast<std::uint32_t>(
              crc32_z(99, reinterpret_cast<const Bytef*>(bytes.data()) + kBodyAt, bytes.size() - kBodyAt))};
  std::memcpy(bytes.data() + kVersionAt, header.data(), sizeof header);
  CHECK_THROWS_WITH(Owner(log, settings), ContainsSubstring("newer shoal, in format 99"));
}

// Each released format keeps its sample for good. A sample is its messages' keys and values, as counted
// texts.
const std::string kSample = SHOAL_SOURCE_DIR "/tests/stream/state_sample_1.bin";
constexpr std::size_t kSampleReadings = 400;

TEST_CASE("write the state sample", "[.]") {
  Log log;
  Owner owner(log, settings_of(kAssembled), 1'000'000);
  const Input input = make_readings(200, 1);
  for (const std::size_t count : {kSampleReadings - 10, std::size_t{10}}) {
    owner.read(input, count);
    owner.finish();
  }
  REQUIRE(unpack_delta(*log.state.front().value).systems.at(0).checkpoint);
  std::string bytes;
  for (const Outgoing& message : std::span(log.state).subspan(log.start)) {
    append_text(bytes, message.key);
    append_text(bytes, *message.value);
  }
  std::ofstream(kSample, std::ios::binary) << bytes;
}

TEST_CASE("state in the first format opens, and its system goes on") {
  Log log;
  const std::string bytes = testing::read_file(kSample);
  for (ByteReader reader(bytes); reader.left() > 0;)
    log.state.push_back({"", std::string(reader.text()), std::string(reader.text()), {}});
  const Settings settings = settings_of(kAssembled);
  REQUIRE(Owner(log, settings).partition.position() == kSampleReadings);

  const Input input = make_readings(200, 1);
  const Words later = run_through(input, settings, log).output.at("shoal.reports s0");
  const Words all = run_through(input, settings).output.at("shoal.reports s0");
  // Only the windows and the group are compared, since a later release may measure differently.
  REQUIRE(later.size() < all.size());
  CHECK_THAT(later.front(),
             ContainsSubstring(fmt::format(R"("first":{},)", 13 * (all.size() - later.size()))));
  CHECK_THAT(later.front(), ContainsSubstring(R"("id":"g1","variables":["a","b"])"));
}

TEST_CASE("junk makes no systems and stops no commit, and past a limit the other systems go on") {
  Log log;
  Owner owner(log, settings_of({"limits={systems: 3, memory: 1MiB}", "window.size=1000"}));
  for (int i = 0; i < 50; ++i) owner.take(fmt::format("junk{}", i), "junk");
  CHECK(owner.systems() == 0);
  CHECK(owner.partition.stage()->commit.offset == 50);
  owner.commit();

  const auto with_variables = [](int count) {
    std::string json;
    for (int v = 0; v < count; ++v) json += fmt::format("{}\"v{}\":1", v == 0 ? '{' : ',', v);
    return json + '}';
  };
  owner.take("wide", with_variables(200));
  for (const char* name : {"a", "b", "growing", "late"}) owner.take(name, with_variables(2));
  owner.commit();
  CHECK_THAT(log.output.at("shoal.rejects wide").at(0), ContainsSubstring("limits.memory"));
  CHECK_THAT(log.output.at("shoal.rejects late").at(0), ContainsSubstring("limits.systems"));

  for (int row = 0; row < 999; ++row) {
    owner.take("a", with_variables(2));
    if (row < 900) owner.take("growing", with_variables(200));
  }
  owner.finish();
  CHECK(log.counts.tallies.at(Counter::evicted) == 1);
  CHECK(log.output.at("shoal.reports a").size() == 1);
  CHECK(owner.shared.granted_bytes < 100'000);
  CHECK(Owner(log, owner.settings).systems() == 2);
}

TEST_CASE("a silent system expires, and comes back as a new one") {
  Log log;
  const Settings settings = settings_of({"daemon.expire_after=10s"});
  const testing::Rows rows(40, 1);
  Owner owner(log, settings);
  for (const std::string& json : rows.json) owner.take("silent", json);
  owner.finish();
  owner.shared.now = 11 * kSecond;
  owner.take("talking", rows.json[0]);
  owner.partition.expire();
  CHECK(owner.systems() == 1);
  for (const std::string& json : std::span(rows.json).first(39)) owner.take("silent", json);
  owner.commit();

  Owner next(log, settings);
  next.take("silent", rows.json.back());
  next.finish();
  const Words& reports = log.output.at("shoal.reports silent");
  REQUIRE(reports.size() == 2);
  CHECK(reports[0] == reports[1]);
}

TEST_CASE("skipping goes to the newest window, and counts the others") {
  const Input input = make_input(3000, 1, 1);
  const Log all = run_through(input, settings_of({"window.hop=20"}));
  const Log some =
      run_through(input, settings_of({"window.hop=20", "daemon.when_behind=skip", "structure.alpha=0.001"}));
  const Words& reports = some.output.at("shoal.reports s0");
  const std::size_t windows = all.output.at("shoal.reports s0").size();
  CHECK(all.counts.tallies.at(Counter::skipped) == 0);
  CHECK(reports.size() < windows);
  CHECK(reports.size() + some.counts.tallies.at(Counter::skipped) == windows);
  CHECK_THAT(reports.back(), ContainsSubstring(fmt::format(R"("first":{},)", 20 * (windows - 1))));
}

TEST_CASE("a system with a long backlog does not hold up another") {
  Log log;
  Owner owner(log, settings_of({"threads=1", "window.hop=1", "structure.alpha=0.001"}));
  const testing::Rows rows(3000, 1);
  for (const std::string& json : rows.json) owner.take("backlogged", json);
  for (const std::string& json : std::span(rows.json).first(40)) owner.take("prompt", json);
  while (!log.output.contains("shoal.reports prompt")) {
    owner.analyser.wait_for_one(std::chrono::milliseconds(10));
    owner.partition.collect();
    owner.commit();
  }
  CHECK(owner.analyser.pending() > 0);
}

TEST_CASE("a message that cannot be decoded yet is neither rejected nor passed") {
  struct Waiting : Decoder {
    Decoded decode(const Message& /*message*/) override { return NotNow{"the registry is down"}; }
  };
  Log log;
  Owner owner(log, settings_of({}));
  owner.shared.decoder = std::make_unique<Waiting>();
  CHECK(owner.take("a", "{}").value().reason == "the registry is down");
  CHECK(owner.partition.position() == 0);
  CHECK_FALSE(owner.partition.stage());
}

TEST_CASE("a system split over partitions says so") {
  Log log;
  Owner owner(log, settings_of({}));
  const testing::Rows rows(40, 1);
  Partition other({"in", 1}, {.position = 0, .next = {}, .systems = {}}, owner.shared);
  other.take({.topic = "in", .partition = 1, .key = "split", .value = rows.json[0]});
  for (const std::string& json : rows.json) owner.take("split", json);
  owner.finish();
  CHECK_THAT(log.output.at("shoal.reports split").at(0), ContainsSubstring("covers only in[0]"));
}

TEST_CASE("a partition waits for the others, but not for a wrong time") {
  Watermark pace;
  const auto admits = [&](Time time) { return pace.admits(std::vector<Record>{{"plant", time, {}}}, 1000); };
  pace.allow(20);
  CHECK(admits(10));
  CHECK(admits(900));
  CHECK(admits(11));
  CHECK(admits(5000));
  CHECK(admits(30));
  CHECK_FALSE(admits(31));
  CHECK(pace.reached() == 30);
  pace.allow(30);
  CHECK(admits(31));
}

TEST_CASE("metrics keep names as text, forget what is gone, and are all in the manual") {
  Metrics metrics;
  metrics.add_analysis("cpu", 0.1);
  const SystemStatus system{R"(a"b\)", {"in", 2}, 0.5, SystemStatus::Figures{.groups = 3}};
  metrics.set_status({.listed = {system}, .lags = {{{"in", 2}, 7}}});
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
