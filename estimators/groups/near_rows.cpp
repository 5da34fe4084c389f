#include "estimators/groups/near_rows.h"

#include <algorithm>
#include <cstdint>
#include <functional>
#include <numeric>
#include <utility>

namespace shoal {
namespace {

// For each row. Past either, counting the rests of a sample of subsets is quicker.
constexpr std::size_t kMostComparisons = 60;
constexpr std::size_t kMostPairs = 1;

// With about as many cells in each.
Subsets even_bands(const Frame& frame, Members places, std::size_t count) {
  std::ranges::stable_sort(places, std::greater{}, [&](Variable place) { return frame[place].alphabet; });
  std::vector<Members> members(count);
  std::vector<double> cells(count, 1);
  for (const Variable place : places) {
    const auto lightest = static_cast<std::size_t>(std::ranges::min_element(cells) - cells.begin());
    members[lightest].push_back(place);
    cells[lightest] *= std::max<Symbol>(frame[place].alphabet, 2);
  }
  Subsets bands;
  for (const Members& band : members) bands.add(band);
  return bands;
}

// Cells are numbered as they first appear.
std::vector<Row> distinct_rows(const CountTable& whole) {
  std::vector<Row> rows;
  for (Row row = 0; row < whole.cells.symbols.size(); ++row) {
    if (whole.cells.symbols[row] == rows.size()) rows.push_back(row);
  }
  return rows;
}

std::size_t pairs_in_cells(const CountTable& band, std::span<const Row> rows) {
  std::vector<Count> seen(band.counts.size());
  std::size_t pairs = 0;
  for (const Row row : rows) pairs += seen[band.cells.symbols[row]]++;
  return pairs;
}

// A word for each row, with the low bits of its first places side by side. Rows differ in no fewer places
// than their sketches do.
class Sketches {
 public:
  Sketches(const Frame& frame, const Members& places) : words_(row_count(frame)) {
    const std::size_t fields = std::min<std::size_t>(places.size(), 32);
    const std::size_t width = 64 / fields;
    const std::uint64_t field = (std::uint64_t{1} << width) - 1;
    for (const Variable place : std::span(places).first(fields)) {
      std::ranges::transform(
          words_, frame[place].symbols, words_.begin(),
          [=](std::uint64_t word, Symbol symbol) { return word << width | (symbol & field); });
      below_tops_ = below_tops_ << width | field >> 1U;
    }
  }

  std::uint64_t operator[](Row row) const { return words_[row]; }

  [[nodiscard]] bool are_within(std::uint64_t a, std::uint64_t b, std::size_t reach) const {
    // Any bit in a field carries into its top.
    std::uint64_t differing = ((((a ^ b) & below_tops_) + below_tops_) | (a ^ b)) & ~below_tops_;
    for (std::size_t place = 0; place < reach; ++place) differing &= differing - 1;
    return differing == 0;
  }

 private:
  std::vector<std::uint64_t> words_;
  std::uint64_t below_tops_ = 0;
};

// Calls visit(earlier, later) for the rows that agree on the band, and whose sketches are near.
template <class Visit>
void for_each_likely_pair(const CountTable& band, std::span<const Row> rows, const Sketches& sketches,
                          std::size_t reach, const Visit& visit) {
  std::vector<Count> starts(band.counts.size());
  std::exclusive_scan(band.counts.begin(), band.counts.end(), starts.begin(), Count{0});
  std::vector<Count> ends = starts;
  std::vector<Row> by_cell(band.cells.symbols.size());
  std::vector<std::uint64_t> sketches_by_cell(band.cells.symbols.size());
  for (const Row row : rows) {
    const Symbol cell = band.cells.symbols[row];
    const std::uint64_t sketch = sketches[row];
    const Count end = ends[cell]++;
    for (Count other = starts[cell]; other < end; ++other) {
      if (sketches.are_within(sketch, sketches_by_cell[other], reach)) visit(by_cell[other], row);
    }
    by_cell[end] = row;
    sketches_by_cell[end] = sketch;
  }
}

}  // namespace

NearRows::NearRows(std::size_t places, const CountTable& whole, std::size_t reach)
    : reach_(reach),
      counts_(whole.counts),
      n_log_n_(n_log_n_table(whole.cells.symbols.size())),
      by_first_difference_(places),
      joining_(counts_.size()) {}

// Two rows that differ in at most k places agree on one of any k + 1 disjoint bands.
std::optional<NearRows> NearRows::find(const Frame& frame, const Members& places, const CountTable& whole,
                                       std::size_t reach, LoadedFrame& loaded) {
  if (places.size() < 2 * (reach + 1)) return std::nullopt;
  const std::vector<CountTable> bands = loaded.tables(even_bands(frame, places, reach + 1));
  const std::vector<Row> rows = distinct_rows(whole);
  std::size_t comparisons = 0;
  for (const CountTable& band : bands) comparisons += pairs_in_cells(band, rows);
  if (comparisons > kMostComparisons * row_count(frame)) return std::nullopt;

  NearRows near(frame.size(), whole, reach);
  if (comparisons == 0) return near;
  const Sketches sketches(frame, places);
  std::size_t pairs = 0;
  Members difference;
  for (auto band = bands.begin(); band != bands.end(); ++band) {
    for_each_likely_pair(*band, rows, sketches, reach, [&](Row a, Row b) {
      const auto agree = [&](const Column& column) { return column.symbols[a] == column.symbols[b]; };
      if (std::ranges::any_of(bands.begin(), band, agree, &CountTable::cells)) return;  // Met before.
      difference.clear();
      for (const Variable place : places) {
        if (agree(frame[place])) continue;
        if (difference.size() == reach) return;
        difference.push_back(place);
      }
      Pairs& list = near.by_first_difference_[difference.front()];
      list.cells.push_back({whole.cells.symbols[a], whole.cells.symbols[b]});
      list.differences.add(difference);
      ++pairs;
    });
    if (pairs > kMostPairs * row_count(frame)) return std::nullopt;
  }
  return near;
}

// Cells that differ only within the subset become one. Each in turn joins all the earlier ones.
Sum NearRows::gain_without(std::span<const Variable> subset) {
  const auto is_member = [&](Variable place) { return std::ranges::find(subset, place) != subset.end(); };
  for (const Variable first : subset) {
    const Pairs& list = by_first_difference_[first];
    for (std::size_t i = 0; i < list.cells.size(); ++i) {
      if (!std::ranges::all_of(list.differences[i].subspan(1), is_member)) continue;
      const auto [earlier, later] = list.cells[i];
      if (joining_[later] == 0) joined_.push_back(later);
      joining_[later] += counts_[earlier];
    }
  }
  const std::vector<Sum>& n_log_n = *n_log_n_;
  Sum gain = 0;
  for (const Symbol cell : joined_) {
    const Count others = std::exchange(joining_[cell], 0);
    gain += n_log_n[others + counts_[cell]] - n_log_n[others] - n_log_n[counts_[cell]];
  }
  joined_.clear();
  return gain;
}

}  // namespace shoal
