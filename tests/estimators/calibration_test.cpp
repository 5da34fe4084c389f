#include "estimators/significance/calibration.h"

#include "estimators/groups/system.h"
#include "estimators/information/combinations.h"
#include "tests/support/analyses.h"
#include "tests/support/catch.h"
#include "tests/support/definitions.h"
#include "tests/support/systems.h"

namespace shoal::testing {
namespace {

Findings reusing(const Frame& frame, const Calibration& calibration, const AnalysisOptions& options = {}) {
  ExecutionContext context{cpu_engine(), "", ignore_progress, {}};
  return analyze(unbroken(frame), options, context, &calibration);
}

Frame strangers(Random& random, std::size_t width, std::size_t rows) {
  Frame frame;
  while (frame.size() < width) frame.push_back(sticky(random, rows, 3, frame.size() % 2 == 0 ? 1 : 0.3));
  return frame;
}

}  // namespace

TEST_CASE(
    "a window that reuses a null distribution finds groups and flows that the earlier one did not have") {
  Random random(1);
  const Findings quiet = analyzed(unbroken(strangers(random, 14, 600)));
  REQUIRE(quiet.groups.empty());
  const Column driver = noise(random, 600, 3);
  const Frame later = joined({parity(random, 600, 3, 0.2),
                              followers(random, noise(random, 600, 3), 3, 0.5),
                              {driver, noisy_copy(random, delayed(driver, 2), 0.4)},
                              strangers(random, 6, 600)});
  const Findings reused = reusing(later, quiet.calibration);
  CHECK(top_level(reused) == std::set<Members>{{0, 1, 2}, {3, 4, 5}});
  REQUIRE(reused.flows.size() == 1);
  CHECK(reused.flows[0].from == Members{6});
  CHECK(reused.flows[0].delay == 2);

  const Findings alone = analyzed(unbroken(later));
  CHECK(reused.groups == alone.groups);
  CHECK(reused.flows == alone.flows);
}

TEST_CASE("a reused null distribution decides, and spares most subsets their surrogates") {
  Random random(7);
  const Column driver = noise(random, 400, 3);
  const Frame frame = joined({followers(random, driver, 2, 0.5),
                              {noisy_copy(random, delayed(driver, 1), 0.5)},
                              strangers(random, 9, 400)});
  const Findings alone = analyzed(unbroken(frame));
  REQUIRE(alone.groups.size() == 1);
  REQUIRE_FALSE(alone.flows.empty());
  CHECK(alone.coverage.screened_out == 0);
  const Coverage spared = reusing(frame, alone.calibration).coverage;
  CHECK(spared.screened_out > spared.evaluated * 9 / 10);

  const auto raised = [&](std::vector<NullDistribution> Calibration::* nulls) {
    Calibration calibration = alone.calibration;
    for (NullDistribution& null : calibration.*nulls) std::ranges::fill(null.max_statistics, 1e6);
    return reusing(frame, calibration);
  };
  CHECK(raised(&Calibration::of_groups).groups.empty());
  CHECK(raised(&Calibration::of_flows).flows.empty());
}

TEST_CASE("one surrogate that keeps a tie does not screen it out") {
  const std::vector<double> needed = screening_cutoffs(6);
  const std::vector<Root> roots{5000, 4500, 500, 400, 600, 450, 550, 500};
  bool passed = false;
  find_hits(roots.data(), cutoffs_of(needed), [&](std::uint32_t copy, double /*z*/) { passed = copy == 0; });
  CHECK(passed);
}

TEST_CASE("a window tests an earlier one's larger subsets on its own rows") {
  Random random(4);
  const auto system = [&](double noise_in_parity) {
    return joined({parity(random, 600, 5, noise_in_parity), grouped(random, 15, 600, 2, 1)});
  };
  const Calibration calibration = analyzed(unbroken(system(0.1))).calibration;
  const Findings still_there = reusing(system(0.1), calibration);
  CHECK(still_there.coverage.hyress_evaluated == 0);
  CHECK(top_level(still_there) == std::set<Members>{{0, 1, 2, 3, 4}});
  CHECK(reusing(system(1), calibration).groups.empty());
}

TEST_CASE("a null distribution serves only a family of about its size") {
  const std::vector<NullDistribution> nulls{{1000, {}}, {400, {}}, {10, {}}};
  CHECK(null_for(nulls, 1300) == nullptr);
  CHECK(null_for(nulls, 600) == nulls.data());
  CHECK(null_for(nulls, 450) == &nulls[1]);
  CHECK(null_for(nulls, 50) == nullptr);
}

TEST_CASE("windows share a calibration unless their signals have changed character") {
  Random random(5);
  const Frame earlier = strangers(random, 10, 500);
  Frame later = strangers(random, 10, 500);
  CHECK(can_share_calibration(traits_of(earlier), traits_of(later)));
  CHECK_FALSE(can_share_calibration(traits_of(earlier), traits_of(rows_of(later, 0, 350))));
  later[0] = sticky(random, 500, 3, 0.1);
  CHECK(can_share_calibration(traits_of(earlier), traits_of(later)));
  later[2] = noise(random, 500, 2);
  CHECK_FALSE(can_share_calibration(traits_of(earlier), traits_of(later)));
}

TEST_CASE("the exchange is exact where rows differ in only a few places") {
  Random random(6);
  Frame frame = grouped(random, 24, 120, 3, 1);
  for (Row row = 1; row < 120; row += 2) {
    for (Column& column : frame) column.symbols[row] = column.symbols[row - 1];
    for (Row changes = row / 2 % 5; changes > 0; --changes)
      frame[random.below(8)].symbols[row] = random.below(3);
  }
  const auto backend = make_cpu_backend();
  System system(frame, *backend);
  for (const std::size_t size : {2, 4, 3}) {
    Subsets subsets;
    for_each_combination({}, Members{0, 1, 2, 3, 4, 5, 20}, size, [&](auto subset) { subsets.add(subset); });
    const std::vector<Information> measured = system.measure(subsets);
    for (std::size_t i = 0; i < subsets.size(); ++i) {
      const double defined = testing::exchange(frame, {subsets[i].begin(), subsets[i].end()});
      REQUIRE(std::abs(to_bits(measured[i].exchange, 120) - defined) < 1e-9);
    }
  }
}

}  // namespace shoal::testing
