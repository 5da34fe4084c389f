#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

#include "kernels/cuda/device.h"
#include "kernels/cuda/lattice_kernels.h"
#include "kernels/lattice.h"

namespace shoal::cuda {

template <class Runtime>
class DeviceLattice final : public Lattice {
 public:
  explicit DeviceLattice(std::size_t variables) : Lattice(variables), table_(std::size_t{1} << variables) {}

  std::vector<Sum> sums(std::span<const Mask> masks) override {
    const Array<Mask> wanted(masks);
    const Array<Sum> sums(masks.size());
    Runtime::for_each(masks.size(), GatherSums{table_.data(), wanted.data(), sums.data()});
    return sums.read(masks.size());
  }

 private:
  template <class T>
  using Array = Buffer<Runtime, T>;

  void recount(const SlicedRows& rows, std::span<const Symbol> /*alphabets*/,
               const Progress& progress) override {
    table_.zero();
    slide({rows, 0, 0}, progress);
  }

  void slide(const RowChange& change, const Progress& progress) override {
    constexpr std::size_t kPairsPerLaunch = std::size_t{1} << 37U;  // Short enough to be interrupted.
    const std::size_t rows = change.rows.size();
    const Array<Mask> words(std::span(change.rows.words));
    std::vector<Sum> steps(rows + 1);
    std::copy_n(n_log_n_table(rows)->begin(), steps.size(), steps.begin());
    std::adjacent_difference(steps.begin(), steps.end(), steps.begin());
    const Array<Sum> worths(std::span<const Sum>(steps).subspan(1));
    const std::size_t tiles = std::max<std::size_t>(table_.size() >> ApplyRows::kTileBits, 1);
    const std::size_t step =
        std::max<std::size_t>(kPairsPerLaunch / std::max<std::size_t>(tiles, 128) / rows, 1);
    for (std::size_t first = change.first_leaving, end = 0; first < rows; first = end) {
      end = std::min(first < change.first_entering ? change.first_entering : rows, first + step);
      // Tiles of few variables have by far the most partners, so their rows are dealt out even when
      // there are tiles enough to fill the device.
      const std::size_t shares =
          std::min(std::max<std::size_t>(8 * Runtime::kBusyBlocks / tiles, 2), end - first);
      Runtime::for_blocks(tiles * shares,
                          ApplyRows{words.data(), change.rows.depth, change.first_leaving,
                                    change.first_entering, static_cast<Row>(first), static_cast<Row>(end),
                                    static_cast<Row>(shares), table_.size(), worths.data(), table_.data()});
      Runtime::wait();
      progress("counting every subset",
               static_cast<double>(end - change.first_leaving) / static_cast<double>(change.changed()));
    }
  }

  // Raises a cutoff, from a sample of the subsets and then from all, until few enough pass it.
  std::vector<RankedMask> select(const Scoring& scoring, std::size_t count) override {
    const Array<Marginals> low(std::span(scoring.low));
    const Array<Marginals> high(std::span(scoring.high));
    const Array<Baseline> baselines(std::span(scoring.baselines));
    const Array<Mask> survivors(std::span(scoring.survivors));
    Scorer scorer = scoring.scorer;
    scorer.sums = table_.data();
    scorer.low = low.data();
    scorer.high = high.data();
    scorer.baselines = baselines.data();
    scorer.survivors = survivors.data();
    Array<RankedMask> selected(std::min(table_.size(), std::max(Runtime::kChunk >> 10U, 8 * count)));
    selected.zero();  // The padding is read back too.
    Array<Word> found(1);
    RankedMask cutoff = kUnranked;
    for (std::size_t visited = selected.size();; visited = std::min(table_.size(), visited * 128)) {
      found.zero();
      Runtime::for_each(visited,
                        SelectAbove{scorer, cutoff, {selected.data(), found.data(), selected.size()}});
      const std::size_t passed = found.read(1).front();
      std::vector<RankedMask> best = selected.read(std::min(passed, selected.size()));
      const bool complete = visited == table_.size() && passed <= selected.size();
      keep_best(best, complete ? count : count + 1);
      if (complete) return best;
      if (best.size() > count) cutoff = best.back();
    }
  }

  Array<Sum> table_;
};

}  // namespace shoal::cuda
