#include "kernels/lattice.h"

#include <algorithm>
#include <optional>
#include <utility>

namespace shoal {
namespace {

// A recount shares work between rows, so its cost levels off at that of a few hundred single rows.
bool worth_sliding(const RowChange& change, std::size_t rows) {
  constexpr std::size_t kMostChanged = 400;
  return change.changed() <= std::min(rows / 2, kMostChanged);
}

}  // namespace

Lattice::Update Lattice::update(const Frame& frame, const Progress& progress) {
  SlicedRows rows = slice_and_sort(frame);
  alphabets_.clear();
  entropies_.clear();
  for (const Column& column : frame) {
    alphabets_.push_back(column.alphabet);
    entropies_.push_back(n_log_n(rows.size()) - column_sum(column));
  }
  std::optional<RowChange> change;
  if (rows.depth == rows_.depth) change = row_change(rows_, rows);
  rows_ = std::move(rows);
  if (change && worth_sliding(*change, rows_.size())) {
    if (change->changed() > 0) slide(*change, progress);
    return Update::slid;
  }
  recount(rows_, alphabets_, progress);
  return Update::recounted;
}

std::vector<Marginals> Lattice::tabulate(std::size_t first, std::size_t end) const {
  std::vector<Marginals> table{{0, 1, 0, 0}};
  for (std::size_t variable = first; variable < end; ++variable) {
    const double alphabet = alphabets_[variable];
    for (std::size_t mask = 0, known = table.size(); mask < known; ++mask) {
      const Marginals without = table[mask];
      table.push_back({without.entropy + entropies_[variable], without.cells * alphabet,
                       without.parameters + alphabet - 1, without.members + 1});
    }
  }
  return table;
}

std::vector<RankedMask> Lattice::best(const RankQuery& query) {
  if (query.count == 0) return {};
  const std::size_t low_bits = (variables_ + 1) / 2;
  Scoring scoring{
      {}, tabulate(0, low_bits), tabulate(low_bits, variables_), query.baselines, query.survivors};
  scoring.baselines.resize(variables_ + 1);
  scoring.scorer.survivor_count = query.survivors.size();
  scoring.scorer.variables = static_cast<unsigned>(variables_);
  scoring.scorer.low_bits = static_cast<unsigned>(low_bits);
  scoring.scorer.index = query.index;
  scoring.scorer.all_rows = n_log_n(rows_.size());
  scoring.scorer.allowance = rounding_allowance(rows_.size());
  return select(scoring, std::min(query.count, std::size_t{1} << variables_));
}

}  // namespace shoal
