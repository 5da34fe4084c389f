// The published findings that docs/papers.md lists as reproduced.

#include <algorithm>
#include <cmath>
#include <set>

#include "app/models/catalogue.h"
#include "config/loader.h"
#include "stream/file/file_pipeline.h"
#include "tests/support/catch.h"
#include "tests/support/scratch.h"

namespace shoal {
namespace {

using List = std::vector<std::string>;
using Set = std::set<std::string>;

constexpr const char* kThreshold = "structure.stop=threshold";
constexpr const char* kUnordered = "input.ordered=false";
constexpr const char* kTrend = "coding.method=trend";

class Experiment {
 public:
  Experiment(std::string_view name, const ParameterValues& parameters, const List& settings = {})
      : settings_(load_settings({{}, settings})) {
    const auto model = make_model(name, parameters, settings_.analysis.seed);
    std::string lines;
    for (std::uint64_t row = 0; row < model->usual_length(); ++row)
      lines += json_object(model->next()) + '\n';
    run_.path = scratch_.write("model.jsonl", lines);
  }

  // The best subsets, by their members' names.
  std::map<std::string, ScoredSubset> ranked(const RankOptions& wanted) const {
    std::map<std::string, ScoredSubset> subsets;
    rank_file(run_, settings_, wanted, [&](const RankReport& report) {
      for (const ScoredSubset& subset : report.ranking.subsets)
        subsets[joined(report.heading, subset.variables)] = subset;
    });
    return subsets;
  }

  Set survivors(std::size_t top) const {
    Set names;
    for (const auto& entry : ranked({.top = top, .sieve = true})) names.insert(entry.first);
    return names;
  }

  struct Found {
    List merges;
    std::map<std::string, double> directions;  // Of the flows, by "from > to".

    Set first(std::ptrdiff_t count) const {
      return {merges.begin(), merges.begin() + std::min(count, std::ssize(merges))};
    }
  };

  Found analyzed() const {
    Found found;
    analyze_file(run_, settings_, [&](const Report& report) {
      for (const Group& group : report.findings.groups)
        found.merges.push_back(joined(report.heading, group.subset.variables));
      for (const Flow& flow : report.findings.flows)
        found.directions[joined(report.heading, flow.from) + " > " + joined(report.heading, flow.to)] =
            flow.d;
    });
    return found;
  }

 private:
  static std::string joined(const Heading& heading, const Members& members) {
    std::string text;
    for (const std::string& name : heading.names(members)) text += (text.empty() ? "" : " ") + name;
    return text;
  }

  testing::Scratch scratch_;
  Settings settings_;
  FileRun run_;
};

TEST_CASE("the sieve finds the Boolean networks' cliques, and flows follow their links") {
  CHECK(Experiment("boolean", {{"case", 1}}).survivors(2) == Set{"N03 N04 N05", "N08 N09 N10"});
  CHECK(Experiment("boolean", {{"case", 5}}).survivors(3) == Set{"N03 N04 N05", "N06 N07", "N08 N09 N10"});

  const auto flows = [](double number) {
    return Experiment("boolean", {{"case", number}}, {"flow.max_delay=1"}).analyzed().directions;
  };
  CHECK(flows(1).empty());
  CHECK(flows(2).at("N03 N04 N05 > N08 N09 N10") > 0.9);
  const auto mutual = flows(3);
  CHECK(mutual.contains("N03 N04 N05 > N08 N09 N10"));
  CHECK(mutual.contains("N08 N09 N10 > N03 N04 N05"));
}

TEST_CASE("in case 5, the two cliques drive the pair, but only jointly") {
  CHECK(Experiment("boolean", {{"case", 5}}).analyzed().directions ==
        std::map<std::string, double>{{"N03 N04 N05 > N06 N07", 1}, {"N08 N09 N10 > N06 N07", 1}});
}

TEST_CASE("noise loosens the leader's group, and copying ties it to the outsiders") {
  const std::string members = "x1 x2 x3 x4 x5";
  const auto group = [&](double noise, double copy) {
    return Experiment("leader-followers", {{"noise", noise}, {"copy", copy}})
        .ranked({.top = 1012})
        .at(members);
  };
  // Each follower is the leader through a channel that errs with half the noise.
  const auto exact = [](double noise) {
    const double error = noise / 2;
    return 4 * (1 + error * std::log2(error) + (1 - error) * std::log2(1 - error));
  };
  for (const double noise : {0.2, 0.4, 0.8}) {
    const ScoredSubset little_copied = group(noise, 0.25);
    const ScoredSubset much_copied = group(noise, 0.75);
    CHECK(little_copied.integration == Approx(exact(noise)).margin(0.15));
    CHECK(much_copied.integration == Approx(exact(noise)).margin(0.15));
    CHECK(much_copied.mutual_information > little_copied.mutual_information + 0.3);
  }
  for (const double noise : {0.2, 0.4})
    CHECK(Experiment("leader-followers", {{"noise", noise}}).survivors(1) == Set{members});
}

TEST_CASE("two cliques are found apart, then together, and at once if they depend strongly") {
  const auto found = [](double dependence) {
    return Experiment("two-cliques", {{"dependence", dependence}}, {kThreshold, kUnordered}).analyzed();
  };
  const Set cliques{"x1 x2 x3", "x4 x5 x6"};
  const std::string both = "x1 x2 x3 x4 x5 x6";
  CHECK(found(0).first(2) == cliques);
  const auto mild = found(0.25);
  CHECK(mild.first(2) == cliques);
  CHECK(mild.merges.at(2) == both);
  CHECK(found(0.75).merges.at(0) == both);
}

TEST_CASE("a chain of cliques is found clique by clique, and then whole") {
  const auto found = [](double dependence) {
    return Experiment("clique-chain", {{"dependence", dependence}}, {kThreshold, kUnordered}).analyzed();
  };
  const Set cliques{"x1 x2 x3", "x4 x5 x6", "x7 x8 x9"};
  const std::string all = "x1 x2 x3 x4 x5 x6 x7 x8 x9";
  CHECK(found(0).first(3) == cliques);
  const auto mild = found(0.25);
  CHECK(mild.first(3) == cliques);
  CHECK(mild.merges.at(4) == all);
  const auto full = found(1);
  CHECK(full.merges.at(0) == "x1 x2 x3");
  CHECK(std::ranges::count(full.merges, "x4 x5 x6") == 0);
  CHECK(full.merges.back() == all);
}

TEST_CASE("the cycling cell acts as one group") {
  CHECK(Experiment("cell-cycle", {{"cycd", 1}}).survivors(1) == Set{"Cdc20 Cdh1 CycA CycB CycE E2F UbcH10"});
}

TEST_CASE("in one trajectory with long rests, the oscillating cascade's middle layer acts apart") {
  const Experiment mapk("mapk", {{"feedback", 1}, {"continuous", 1}, {"interval", 100}},
                        {kTrend, "coding.dead_band=0.001"});
  CHECK(mapk.survivors(2) == Set{"M2K M2K_P M2K_PP", "M3K M3K_P MK MK_PP"});
}

TEST_CASE("the reactor's short chain is found first, and its long one from the tail") {
  const List merges = Experiment("reactor", {}, {kTrend, kThreshold, "flow.enabled=false"}).analyzed().merges;
  const auto short_chain = std::ranges::find(merges, "BC BCCC CC D DA DADB DB");
  REQUIRE(short_chain - merges.begin() < 3);
  REQUIRE(merges.size() > 3);
  CHECK(short_chain[1] == "AC CBAC");
  CHECK(merges.back() == "A AA AAB AABB AB AC BAB C CA CB CBAC CCA");  // RAF2 but for three foods.
}

}  // namespace
}  // namespace shoal
