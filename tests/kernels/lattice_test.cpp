#include <algorithm>
#include <bit>
#include <numeric>
#include <stdexcept>

#include "kernels/table_cache.h"
#include "tests/support/backends.h"
#include "tests/support/catch.h"
#include "tests/support/definitions.h"
#include "tests/support/systems.h"

namespace shoal::testing {
namespace {

std::vector<Sum> whole_table(Lattice& lattice) {
  std::vector<Mask> masks(std::size_t{1} << lattice.variables());
  std::iota(masks.begin(), masks.end(), 0);
  return lattice.sums(masks);
}

// One table at a time, by the code that window_test holds to the definition.
std::vector<Sum> counted_one_by_one(const Frame& frame) {
  Subsets subsets;
  for (Mask mask = 1; mask < 1U << frame.size(); ++mask) subsets.add(members_of(mask));
  std::vector<Sum> sums = make_cpu_backend()->load(frame, {})->sums(subsets);
  sums.insert(sums.begin(), n_log_n(row_count(frame)));
  return sums;
}

Frame shape(int number) {
  Random random(number);
  switch (number) {
    case 0:
      return grouped(random, 2, 1, 2, 1);
    case 1:
      return grouped(random, 14, 200, 2, 1);
    case 2:
      return grouped(random, 13, 300, 3, 0.1);  // Many equal rows.
    case 3:
      return grouped(random, 7, 2500, 2, 0.5);  // Rows far outnumber cells.
    case 4:
      return joined({grouped(random, 4, 400, 300, 0.5), grouped(random, 3, 400, 2, 0.5),
                     grouped(random, 4, 400, 7, 0.3)});
    default:
      return joined(
          {grouped(random, 6, 300, 4, 0), grouped(random, 3, 300, 5, 0.5), {noise(random, 300, 1)}});
  }
}

}  // namespace

TEST_CASE("a lattice holds the sum of every subset") {
  const std::string name = GENERATE(from_range(backend_names()));
  const int number = GENERATE(range(0, 6));
  CAPTURE(name, number);
  const Frame frame = shape(number);
  const auto backend = open_backend(name);
  const auto lattice = backend->make_lattice(frame.size());
  CHECK(lattice->update(frame, ignore_progress) == Lattice::Update::recounted);
  CHECK(whole_table(*lattice) == counted_one_by_one(frame));
}

TEST_CASE("a slid lattice equals a recounted one exactly") {
  const std::string name = GENERATE(from_range(backend_names()));
  const int number = GENERATE(1, 2, 3, 5);
  CAPTURE(name, number);
  const Frame frame = shape(number);
  const std::size_t size = row_count(frame) - 60;
  const auto backend = open_backend(name);
  const auto lattice = backend->make_lattice(frame.size());
  lattice->update(rows_of(frame, 0, size), ignore_progress);
  // The window also shrinks and grows, as it does when rows are dropped.
  for (const auto& [first, length] : {std::pair{1U, size}, {1U, size}, {20U, size - 9}, {45U, size + 3}}) {
    const Frame window = rows_of(frame, first, length);
    CHECK(lattice->update(window, ignore_progress) == Lattice::Update::slid);
    CHECK(whole_table(*lattice) == counted_one_by_one(window));
  }
}

TEST_CASE("a lattice recounts when the window is a different one") {
  Random random(1);
  const auto backend = make_cpu_backend();
  const auto lattice = backend->make_lattice(12);
  for (const Symbol alphabet : {3, 3, 9}) {
    const Frame frame = grouped(random, 12, 100, alphabet, 0.8);
    CHECK(lattice->update(frame, ignore_progress) == Lattice::Update::recounted);
    CHECK(whole_table(*lattice) == counted_one_by_one(frame));
  }
}

TEST_CASE("a lattice ranks as the definitions do") {
  const std::string name = GENERATE(from_range(backend_names()));
  const Index index = GENERATE(Index::ri, Index::zi, Index::tc);
  CAPTURE(name, index);
  Random random(2);
  const Frame frame = grouped(random, 8, 120, 3, 0.6);
  RankQuery query{index, 7, {}, {0b00000111}};
  for (int size = 0; size < 8; ++size) query.baselines.push_back({0.1 * size, 1.0 + size});

  std::vector<std::pair<double, Mask>> expected;
  for (Mask mask = 0; mask < 255; ++mask) {
    const std::vector<Variable> members = members_of(mask);
    if (members.size() < 2 || (mask & 7U) == mask || (mask & 7U) == 7U) continue;
    const double ri = integration(frame, members) / exchange(frame, members);
    const Baseline& baseline = query.baselines[members.size()];
    const double tc = (ri - baseline.mean) / baseline.deviation;
    expected.emplace_back(index == Index::zi ? zi(frame, members) : (index == Index::tc ? tc : ri), mask);
  }
  std::ranges::sort(expected, std::greater{});

  const auto backend = open_backend(name);
  const auto lattice = backend->make_lattice(frame.size());
  lattice->update(frame, ignore_progress);
  const std::vector<RankedMask> best = lattice->best(query);
  REQUIRE(best.size() == 7);
  for (std::size_t i = 0; i < best.size(); ++i) {
    CHECK(best[i].mask == expected[i].second);
    CHECK(best[i].merit.score == Approx(expected[i].first).epsilon(1e-8));
  }
  query.count = 1'000'000;
  CHECK(lattice->best(query).size() == expected.size());
}

TEST_CASE("progress can abandon a count") {
  const std::string name = GENERATE(from_range(backend_names()));
  CAPTURE(name);
  const Frame frame = shape(1);
  const auto backend = open_backend(name);
  const Progress stop = [](std::string_view /*stage*/, double /*done*/) { throw std::range_error("stop"); };
  CHECK_THROWS_AS(backend->make_lattice(frame.size())->update(frame, stop), std::range_error);
}

TEST_CASE("the table cache keeps the newest tables within its budget") {
  Random random(3);
  const Frame frame = grouped(random, 10, 50, 2, 0.5);
  const auto backend = make_cpu_backend();
  TableCache cache(Lattice::bytes_for(10) * 5 / 2);
  const auto visit = [&](const std::string& key) {
    auto lattice = cache.take(key, *backend, frame.size());
    const bool kept = lattice->update(frame, ignore_progress) == Lattice::Update::slid;
    cache.put(key, *backend, std::move(lattice));
    CHECK(cache.bytes() <= cache.budget());
    return kept;
  };
  CHECK_FALSE(visit("a"));
  CHECK_FALSE(visit("b"));
  CHECK(visit("a"));
  CHECK_FALSE(visit("c"));
  CHECK(visit("a"));
  CHECK_FALSE(visit("b"));
  CHECK(cache.take("b", *backend, 4)->variables() == 4);
}

}  // namespace shoal::testing
