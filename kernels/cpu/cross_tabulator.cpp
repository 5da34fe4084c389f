#include "kernels/cpu/cross_tabulator.h"

#include <oneapi/tbb/parallel_for.h>

#include <algorithm>
#include <array>
#include <bitset>
#include <numeric>
#include <utility>

#include "kernels/cpu/tile.h"

namespace shoal::cpu {
namespace {

constexpr std::size_t kMostCellsPerRow = 6;  // Past this, looking at each cell costs more than hashing rows.
constexpr std::size_t kFewestTargets = 12;
constexpr std::size_t kFewestLanes = 28;  // For each target.

// For each cell of `whole`, its symbol in `known`.
std::vector<Symbol> strata_of(const Column& whole, const Column* known) {
  if (known == nullptr) return std::vector<Symbol>(whole.alphabet);
  std::vector<Symbol> strata(whole.alphabet, known->alphabet);
  for (std::size_t row = 0, unmet = whole.alphabet; unmet > 0; ++row)
    unmet -= std::exchange(strata[whole.symbols[row]], known->symbols[row]) == known->alphabet ? 1 : 0;
  return strata;
}

// An item is one copy of one source, numbered by source x copies + copy. A tile holds consecutive items.
Tile lay_out(const Frame& frame, const Surrogates& surrogates, std::size_t first_item,
             const std::bitset<kTileLanes>& wanted) {
  const auto source_of = [&](std::size_t lane) {
    return static_cast<Variable>((first_item + lane) / surrogates.copies());
  };
  Symbol alphabet = 1;
  for (std::size_t lane = 0; lane < kTileLanes; ++lane) {
    if (wanted[lane]) alphabet = std::max(alphabet, frame[source_of(lane)].alphabet);
  }
  Tile tile(row_count(frame), alphabet);
  Rearrangements plans;
  Variable planned = kNoVariable;
  for (std::size_t lane = 0; lane < kTileLanes; ++lane) {
    if (!wanted[lane]) continue;
    const Variable source = source_of(lane);
    if (std::exchange(planned, source) != source) plans = rearrangements(frame[source], source, surrogates);
    for (std::size_t row = 0; const auto [first, length] : plans[(first_item + lane) % plans.size()]) {
      tile.write(lane, row, std::span(frame[source].symbols).subspan(first, length));
      row += length;
    }
  }
  return tile;
}

struct Target {
  SortedRows sorted;
  Sum gain = 0;  // Of a constant source.

  void sort(const Column& whole, const Column* known, const Sum* n_log_n) {
    const std::vector<Count> counts = symbol_counts(whole);
    const std::vector<Symbol> strata = strata_of(whole, known);
    std::vector<Symbol> order(whole.alphabet);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](Symbol cell) { return strata[cell]; });

    // A stratum of one cell gains nothing, so its rows go to the back, where no cell reaches.
    std::vector<Row> next(whole.alphabet);
    Row front = 0;
    auto back = static_cast<Row>(whole.symbols.size());
    Count in_stratum = 0;
    for (std::size_t i = 0; i < order.size(); ++i) {
      const Count rows = counts[order[i]];
      const bool ends_stratum = i + 1 == order.size() || strata[order[i + 1]] != strata[order[i]];
      if (ends_stratum && in_stratum == 0) {
        next[order[i]] = back -= rows;
        continue;
      }
      next[order[i]] = front;
      front += rows;
      sorted.cells.push_back({rows, ends_stratum});
      gain += n_log_n[rows] - (ends_stratum ? n_log_n[in_stratum + rows] : 0);
      in_stratum = ends_stratum ? 0 : in_stratum + rows;
    }
    sorted.places.resize(whole.symbols.size());
    std::uint32_t place = 0;
    for (const Symbol cell : whole.symbols) {
      sorted.places[next[cell]++] = place;
      place += kTileRowBytes;
    }
  }
};

// The part of a fan that lies in one tile.
struct Visit {
  const Target* target;
  std::uint32_t first;  // Lanes.
  std::uint32_t end;
  std::size_t result;  // The place of the first's.
};

class TileTabulator final : public CrossTabulator {
 public:
  TileTabulator(const Frame& frame, const Surrogates& surrogates) : frame_(frame), surrogates_(surrogates) {
    static_assert(kMaxRows * kTileRowBytes <= UINT32_MAX);
  }

  [[nodiscard]] bool takes(Variable whole, Variable source) const override {
    const std::size_t symbols = frame_[source].alphabet;
    return symbols <= kLargestTileAlphabet && symbols * frame_[whole].alphabet <= most_cells_;
  }
  [[nodiscard]] bool repays(std::size_t targets, std::size_t pairs) const override {
    return targets >= kFewestTargets && pairs * surrogates_.copies() >= kFewestLanes * targets;
  }
  std::vector<Sum> information(std::span<const Fan> fans) override;

 private:
  void sort_new_targets(std::span<const Fan> fans);
  void cross_tile(std::size_t first_item, std::span<const Visit> visits, std::span<Sum> sums) const;

  const Frame& frame_;
  Surrogates surrogates_;
  std::size_t most_cells_ = kMostCellsPerRow * row_count(frame_);
  NLogN n_log_n_ = n_log_n_table(row_count(frame_));
  std::vector<std::unique_ptr<Target>> targets_{frame_.size()};  // By `whole`, once met.
};

void TileTabulator::sort_new_targets(std::span<const Fan> fans) {
  std::vector<Fan> fresh;
  for (const Fan& fan : fans) {
    if (targets_[fan.whole]) continue;
    targets_[fan.whole] = std::make_unique<Target>();
    fresh.push_back(fan);
  }
  tbb::parallel_for(std::size_t{0}, fresh.size(), [&](std::size_t i) {
    const Fan& fan = fresh[i];
    targets_[fan.whole]->sort(frame_[fan.whole], fan.known == kNoVariable ? nullptr : &frame_[fan.known],
                              n_log_n_->data());
  });
}

std::vector<Sum> TileTabulator::information(std::span<const Fan> fans) {
  if (fans.empty()) return {};
  sort_new_targets(fans);
  const std::size_t copies = surrogates_.copies();
  const std::size_t first_item = std::ranges::min(fans, {}, &Fan::first).first * copies;
  const std::size_t items = std::ranges::max(fans, {}, &Fan::end).end * copies - first_item;
  std::vector<std::vector<Visit>> by_tile((items + kTileLanes - 1) / kTileLanes);
  std::size_t results = 0;
  for (const Fan& fan : fans) {
    for (std::size_t item = fan.first * copies - first_item, end = fan.end * copies - first_item;
         item < end;) {
      const auto lane = static_cast<std::uint32_t>(item % kTileLanes);
      const auto lanes = static_cast<std::uint32_t>(std::min(end - item, kTileLanes - lane));
      by_tile[item / kTileLanes].push_back({targets_[fan.whole].get(), lane, lane + lanes, results});
      item += lanes;
      results += lanes;
    }
  }
  std::vector<Sum> sums(results);
  tbb::parallel_for(std::size_t{0}, by_tile.size(), [&](std::size_t tile) {
    if (!by_tile[tile].empty()) cross_tile(first_item + tile * kTileLanes, by_tile[tile], sums);
  });
  return sums;
}

void TileTabulator::cross_tile(std::size_t first_item, std::span<const Visit> visits,
                               std::span<Sum> sums) const {
  std::bitset<kTileLanes> wanted;
  std::vector<std::size_t> starts;  // Neighbours with one target are counted together.
  for (std::size_t i = 0; i < visits.size(); ++i) {
    wanted |= ~std::bitset<kTileLanes>() >> (kTileLanes - visits[i].end + visits[i].first) << visits[i].first;
    if (i == 0 || visits[i].target != visits[i - 1].target) starts.push_back(i);
  }
  starts.push_back(visits.size());

  const Tile tile = lay_out(frame_, surrogates_, first_item, wanted);
  tbb::parallel_for(std::size_t{0}, starts.size() - 1, [&](std::size_t i) {
    const auto together = visits.subspan(starts[i], starts[i + 1] - starts[i]);
    const Target& target = *together.front().target;
    std::array<Sum, kTileLanes> gains;
    tile_gains(tile, target.sorted, std::ranges::min(together, {}, &Visit::first).first,
               std::ranges::max(together, {}, &Visit::end).end, n_log_n_->data(), gains.data());
    for (const Visit& visit : together) {
      std::transform(gains.begin() + visit.first, gains.begin() + visit.end, &sums[visit.result],
                     [&](Sum gain) { return gain - target.gain; });
    }
  });
}

}  // namespace

std::unique_ptr<CrossTabulator> cross_tabulate(const Frame& frame, const Surrogates& surrogates) {
  return std::make_unique<TileTabulator>(frame, surrogates);
}

}  // namespace shoal::cpu
