#include "tests/support/analyses.h"
#include "tests/support/catch.h"
#include "tests/support/systems.h"

namespace shoal::testing {

TEST_CASE("HyReSS returns the exhaustive search's best, within its budget") {
  const Index index = GENERATE(Index::zi, Index::tc);
  Random random(1);
  const Frame frame = joined({followers(random, noise(random, 400), 5, 0.4), grouped(random, 7, 400, 2, 1),
                              followers(random, noise(random, 400), 6, 0.4)});
  AnalysisOptions options = by(index, Search::hyress);
  options.structure.evaluations = 12'000;
  const Ranking found = ranked(frame, options, {30, false});
  CHECK(found.subsets == ranked(frame, by(index, Search::exhaustive), {30, false}).subsets);
  CHECK(found.coverage.evaluated <= 12'000);
  CHECK(found.coverage.hyress_evaluated == found.coverage.evaluated);
}

TEST_CASE("HyReSS copes with tiny systems and tiny budgets") {
  const std::size_t width = GENERATE(3, 4, 40);
  Random random(2);
  AnalysisOptions options = by(Index::zi, Search::hyress);
  options.structure.evaluations = GENERATE(1, 30);
  const Ranking found = ranked(grouped(random, width, 50, 2, 0.5), options);
  CHECK_FALSE(found.subsets.empty());
  CHECK(found.coverage.evaluated <= options.structure.evaluations);
}

TEST_CASE("auto ranks small subsets of a wide system exactly, and finds large ones") {
  Random random(3);
  const Frame frame = joined({grouped(random, 60, 300, 2, 1), followers(random, noise(random, 300), 7, 0.1),
                              parity(random, 300, 3)});
  const Ranking found = ranked(frame, by(Index::zi), {1000, false});
  const auto has = [&](const Members& members) {
    return std::ranges::count(found.subsets, members, &ScoredSubset::variables) == 1;
  };
  CHECK(has({67, 68, 69}));
  CHECK(found.coverage.max_size == 3);
  CHECK(has({60, 61, 62, 63, 64}));
}

TEST_CASE("the calibrated rule finds a parity too large to enumerate, and nothing beside it") {
  Random random(4);
  const Findings findings =
      analyzed(unbroken(joined({parity(random, 600, 5, 0.1), grouped(random, 15, 600, 2, 1)})));
  CHECK(findings.coverage.max_size == 4);
  CHECK(findings.coverage.hyress_max_size >= 5);
  CHECK(top_level(findings) == std::set<Members>{{0, 1, 2, 3, 4}});
}

}  // namespace shoal::testing
