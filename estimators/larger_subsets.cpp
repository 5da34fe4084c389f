#include "estimators/larger_subsets.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "estimators/combinations.h"
#include "estimators/hyress.h"
#include "estimators/sieve.h"

namespace shoal {
namespace {

constexpr std::size_t kLargestTested = 8;
constexpr std::size_t kMostTested = 6;
constexpr double kRowsPerCell = 2;
constexpr Merit kPromising{Standing::scored, 6};  // In zI. The best of a search through noise is seldom more.

Frame rows_between(const Frame& frame, std::size_t first, std::size_t end) {
  std::vector<Row> rows(end - first);
  std::iota(rows.begin(), rows.end(), static_cast<Row>(first));
  return select_rows(frame, rows);
}

// The size up to which the columns with the smallest alphabets leave a few rows for each cell.
std::size_t largest_supported(const Frame& frame) {
  std::vector<Symbol> alphabets;
  for (const Column& column : frame) alphabets.push_back(column.alphabet);
  std::ranges::sort(alphabets);
  std::size_t size = 0;
  for (double cells = kRowsPerCell; size < std::min(frame.size(), kLargestTested); ++size) {
    if ((cells *= alphabets[size]) > static_cast<double>(row_count(frame))) break;
  }
  return size;
}

std::vector<Hit> score(const Frame& members, const LargerSubsetQuery& query, Backend& backend) {
  const auto window = backend.load(members, query.surrogates);
  const std::vector<double> unreachable(query.cutoffs.size(), HUGE_VAL);
  Members all(members.size());
  std::iota(all.begin(), all.end(), 0);
  std::vector<Hit> hits;
  for (std::size_t size = 1; size <= all.size(); ++size) {
    Subsets parts;
    for_each_combination({}, all, size, [&](std::span<const Variable> part) { parts.add(part); });
    hits = window->scan_splits(parts, all.size(), size == all.size() ? query.cutoffs : unreachable);
  }
  return hits;
}

}  // namespace

LargerSubsets test_larger_subsets(const Frame& frame, const LargerSubsetQuery& query, Backend& backend,
                                  const Progress& progress) {
  const std::size_t half = row_count(frame) / 2;
  Frame searched;
  Members columns;
  for (Variable column = 0; Column & first_half : rows_between(frame, 0, half)) {
    if (first_half.alphabet > 1) {
      searched.push_back(std::move(first_half));
      columns.push_back(column);
    }
    ++column;
  }
  LargerSubsets found;
  if (largest_supported(searched) < query.smallest) return found;
  found.largest = largest_supported(searched);

  Judge judge(searched, backend, Index::zi, query.surrogates.seed);
  const auto all = static_cast<std::uint64_t>(std::min(subsets_up_to(searched.size(), found.largest), 1e18));
  const HyressResult result = hyress(
      judge,
      {query.smallest, found.largest, std::min(query.evaluations, 2 * all), 200, query.surrogates.seed}, {},
      progress);
  found.evaluated = result.evaluated;
  std::vector<Candidate> survivors;
  sieve(result.ranked, kMostTested, survivors);
  for (const Candidate& survivor : survivors) {
    if (survivor.merit < kPromising) break;
    Members& subset = found.tested.emplace_back();
    Frame members;
    for (const Variable place : survivor.places) {
      subset.push_back(columns[place]);
      members.push_back(frame[columns[place]]);
    }
    for (const Hit& hit : score(rows_between(members, half, row_count(frame)), query, backend)) {
      found.hits.push_back({static_cast<std::uint32_t>(found.tested.size() - 1), hit.copy, hit.z});
    }
  }
  return found;
}

}  // namespace shoal
