// Independent signals, one kind at a time, so that no kind can hide behind the others.

#include <functional>
#include <map>
#include <string>

#include "estimators/information/information_matrix.h"
#include "tests/support/analyses.h"
#include "tests/support/catch.h"
#include "tests/support/systems.h"

namespace shoal::testing {
namespace {

constexpr std::size_t kRows = 300;
constexpr std::size_t kSignals = 5;

// At the default alpha 4 of 400 windows are expected. A rate of 1% passes 999 times in 1,000, and a rate
// of 5% fails 96 times in 100.
constexpr int kWindows = 400;
constexpr int kMostAlarms = 12;

using Kind = std::function<Column(Random&)>;

std::map<std::string, Kind> kinds() {
  return {{"noise", [](Random& random) { return noise(random, kRows, 3); }},
          {"sticky", [](Random& random) { return sticky(random, kRows, 3, 0.1); }},
          {"rare", [](Random& random) { return noisy_copy(random, {std::vector<Symbol>(kRows), 2}, 0.1); }},
          {"slow clock", [](Random& random) { return held(noise(random, kRows / 5, 3), 5); }},
          {"wide alphabets", [](Random& random) { return noise(random, kRows, 2 + random.below(60)); }}};
}

Frame strangers(Random& random, const Kind& kind) {
  Frame frame;
  while (frame.size() < kSignals) frame.push_back(kind(random));
  return frame;
}

struct Alarms {
  int groups = 0;
  int flows = 0;
};

// With `reuse`, each calibration serves ten windows.
Alarms count_alarms(const Kind& kind, double alpha, bool reuse, int windows) {
  Random random(reuse ? 1 : 2);
  AnalysisOptions options;
  options.structure.alpha = alpha;
  ExecutionContext context{cpu_engine(), "", ignore_progress, {}};
  Calibration calibration;
  Alarms alarms;
  for (int window = 0; window < windows; ++window) {
    if (window % 10 == 0) {
      options.seed = random.next();
      if (reuse) calibration = analyzed(unbroken(strangers(random, kind)), options).calibration;
    }
    const Findings findings =
        analyze(unbroken(strangers(random, kind)), options, context, reuse ? &calibration : nullptr);
    if (findings.reused_a_null != reuse) FAIL("the calibration was not used as asked");
    alarms.groups += findings.groups.empty() ? 0 : 1;
    alarms.flows += findings.flows.empty() ? 0 : 1;
  }
  return alarms;
}

// How many windows have any pair with p <= alpha.
int linked_windows(const std::function<Frame()>& draw, bool ordered, int windows) {
  AnalysisOptions options;
  ExecutionContext context{cpu_engine(), "", ignore_progress, {}};
  int alarms = 0;
  for (int window = 0; window < windows; ++window) {
    options.seed = window;
    const Frame frame = draw();
    const BinnableColumns data{
        .rows = kRows,
        .kinds = std::vector(frame.size(), BinnableColumns::Kind::discrete),
        .symbols = [&](Variable variable, std::size_t /*bins*/) { return frame[variable].symbols; },
        .ordered = ordered};
    const InformationMatrix matrix = information_matrix(data, {}, {}, options, context);
    alarms += std::ranges::any_of(matrix.p, [&](double p) { return p <= options.structure.alpha; }) ? 1 : 0;
  }
  return alarms;
}

}  // namespace

TEST_CASE("at the default alpha, each kind of signal seldom shows a group or a flow") {
  const bool reuse = GENERATE(false, true);
  for (const auto& [name, kind] : kinds()) {
    const Alarms alarms = count_alarms(kind, StructureOptions().alpha, reuse, kWindows);
    CAPTURE(name, reuse);
    CHECK(alarms.groups <= kMostAlarms);
    CHECK(alarms.flows <= kMostAlarms);
  }
}

TEST_CASE("false alarms follow alpha, so the tests are not merely silent") {
  const bool reuse = GENERATE(false, true);
  const Alarms alarms = count_alarms(kinds().at(GENERATE("noise", "sticky")), 0.1, reuse, 300);
  for (const int of_300 : {alarms.groups, alarms.flows}) {
    CHECK(of_300 > 12);
    CHECK(of_300 < 48);
  }
}

TEST_CASE("an MI matrix seldom links strangers of any kind") {
  Random random(3);
  for (const auto& named : kinds()) {
    CAPTURE(named.first);
    CHECK(linked_windows([&] { return strangers(random, named.second); }, true, 100) <= 4);
  }
}

TEST_CASE("an MI matrix does not link strangers for being missing together") {
  const bool in_one_stretch = GENERATE(false, true);
  Random random(4);
  const auto draw = [&] {
    Frame frame = strangers(random, [](Random& own) { return sticky(own, kRows, 3, 0.3); });
    for (std::size_t row = 0; row < kRows; ++row) {
      if (in_one_stretch ? row < kRows / 5 : random.below(4) == 0) continue;
      for (Column& column : frame) column.symbols[row] = kAbsent;
    }
    return frame;
  };
  CHECK(linked_windows(draw, true, 100) <= 4);
}

TEST_CASE("an MI matrix seldom links unordered strangers, even if they are sorted") {
  Random random(5);
  const auto draw = [&] {
    Frame frame = strangers(random, kinds().at("noise"));
    std::ranges::sort(frame.front().symbols);
    return frame;
  };
  CHECK(linked_windows(draw, false, 100) <= 4);
}

}  // namespace shoal::testing
