#include "estimators/networks/pair_counts.h"

#include <oneapi/tbb/parallel_for.h>

#include <algorithm>
#include <bit>
#include <utility>

namespace shoal {

PairCounts::PairCounts(std::size_t sides, const std::function<Side(std::size_t)>& make, Backend& backend,
                       Surrogates surrogates)
    : copies_(surrogates.copies()), sides_(sides) {
  std::vector<std::pair<Column, Column>> columns(sides);
  tbb::parallel_for(std::size_t{0}, sides, [&](std::size_t i) {
    auto [whole, known] = make(i);
    Held& held = sides_[i];
    held.rows = whole.size();
    if (has_gaps(whole)) {
      const std::vector<Row> rows = present_rows(whole);
      held.rows = rows.size();
      held.present.resize((whole.size() + 63) / 64);
      for (const Row row : rows) held.present[row / 64] |= std::uint64_t{1} << (row % 64);
      known.resize(whole.size());
      known = masked(std::move(known), whole);
    }
    columns[i] = {as_column(std::move(known)), as_column(std::move(whole))};
    held.alphabet = columns[i].second.alphabet - (held.present.empty() ? 0 : 1);
  });

  Frame frame;
  Subsets singles;
  const auto hold = [&](Column& column) {
    const auto variable = static_cast<Variable>(frame.size());
    frame.push_back(std::move(column));
    singles.add({variable});
    return variable;
  };
  const std::size_t intact_sides = surrogates.intact;
  for (std::size_t i = 0; i < sides; ++i) {
    if (!columns[i].first.symbols.empty()) sides_[i].known = hold(columns[i].first);
    sides_[i].whole = hold(columns[i].second);
    if (i < intact_sides) surrogates.intact = static_cast<Variable>(frame.size());
  }
  rows_ = row_count(frame);
  window_ = backend.load(frame, surrogates);
  const std::vector<Sum> sums = window_->sums(singles);
  for (std::size_t i = 0; i < sums.size(); i += copies_) column_sums_.push_back(sums[i]);
}

void PairCounts::add_term(std::span<const Pair> pairs, Variable Held::* of_first, Variable Held::* of_second,
                          Sum sign, std::vector<Sum>& totals) const {
  const Sum one_cell = n_log_n(rows_);
  Subsets subsets;
  std::vector<std::uint32_t> counted;
  for (std::uint32_t i = 0; i < pairs.size(); ++i) {
    const Variable first = sides_[pairs[i].first].*of_first;
    const Variable second = sides_[pairs[i].second].*of_second;
    if (first != kConstant && second != kConstant) {
      subsets.add({first, second});
      counted.push_back(i);
      continue;
    }
    const Variable only = std::min(first, second);
    const Sum sum = sign * (only == kConstant ? one_cell : column_sums_[only]);
    for (std::size_t copy = 0; copy < copies_; ++copy) totals[i * copies_ + copy] += sum;
  }
  if (counted.empty()) return;
  const std::vector<Sum> sums = window_->sums(subsets);
  const Sum* sum = sums.data();
  for (const std::size_t i : counted) {
    for (std::size_t copy = 0; copy < copies_; ++copy) totals[i * copies_ + copy] += sign * *sum++;
  }
}

std::vector<Sum> PairCounts::information(std::span<const Pair> pairs) const {
  std::vector<Sum> totals(pairs.size() * copies_);
  add_term(pairs, &Held::whole, &Held::whole, 1, totals);
  add_term(pairs, &Held::known, &Held::whole, -1, totals);
  add_term(pairs, &Held::whole, &Held::known, -1, totals);
  add_term(pairs, &Held::known, &Held::known, 1, totals);
  return totals;
}

std::size_t PairCounts::batch_size() const {
  constexpr std::size_t kMostSums = 1U << 18U;
  constexpr std::size_t kMostRows = 2'000'000'000;  // So that progress is heard.
  return std::max<std::size_t>(16, std::min(kMostSums, kMostRows / rows_) / copies_);
}

std::size_t PairCounts::rows(Pair pair) const {
  const Held& first = sides_[pair.first];
  const Held& second = sides_[pair.second];
  if (first.present.empty() || second.present.empty()) return std::min(first.rows, second.rows);
  std::size_t shared = 0;
  for (std::size_t i = 0; i < first.present.size(); ++i)
    shared += std::popcount(first.present[i] & second.present[i]);
  return shared;
}

std::size_t PairCounts::cells(Pair pair) const {
  return std::size_t{sides_[pair.first].alphabet} * sides_[pair.second].alphabet;
}

Transfer PairCounts::transfer(Pair pair) const {
  return {sides_[pair.first].known, sides_[pair.first].whole, sides_[pair.second].whole};
}

}  // namespace shoal
