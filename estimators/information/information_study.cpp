#include "estimators/information/information_study.h"

#include <oneapi/tbb/parallel_for.h>

#include <algorithm>
#include <utility>

namespace shoal {
namespace {

constexpr std::size_t kMostRechecked = 64;  // Variables, so 2,016 pairs.

// Gaps stay where they are, so that shuffled pairs have as many rows as real ones.
Symbols shuffled(Symbols symbols, Random random) {
  const std::vector<Row> rows = present_rows(symbols);
  Symbols values = picked(symbols, rows);
  random.shuffle(values);
  for (std::size_t i = 0; i < rows.size(); ++i) symbols[rows[i]] = values[i];
  return symbols;
}

// About how many rows it takes a variable to forget its symbol, beyond the one that any takes.
double memory_of(const Symbols& symbols) {
  const Column column = make_column(picked(symbols, present_rows(symbols)));
  if (column.alphabet < 2) return 0;
  const auto rows = static_cast<double>(column.symbols.size());
  double chance_of_change = 1;
  for (const Count count : symbol_counts(column)) chance_of_change -= (count / rows) * (count / rows);
  return rows * chance_of_change / static_cast<double>(count_changes(column)) - 1;
}

// It takes two variables with memory to bias a pair, so the second-longest decides.
std::size_t stretch_for(std::vector<double> memories, std::size_t rows) {
  constexpr double kMemoriesInStretch = 6;
  constexpr std::size_t kFewestStretches = 10;
  if (memories.size() < 2) return 1;
  std::ranges::sort(memories);
  const auto wanted =
      static_cast<std::size_t>(std::max(0.0, kMemoriesInStretch * memories[memories.size() - 2]));
  return std::max<std::size_t>(1, std::min(wanted, rows / kFewestStretches));
}

}  // namespace

Terms all_pairs_of(std::span<const Variable> variables) {
  Terms terms;
  for (std::uint32_t first = 0; first < variables.size(); ++first) {
    terms.compounds.push_back({.members = {variables[first]}, .needs = {}});
    for (std::uint32_t second = first + 1; second < variables.size(); ++second)
      terms.pairs.push_back({first, second});
  }
  return terms;
}

Summary summarise(std::span<const double> values) {
  Summary summary;
  double total = 0;
  double squares = 0;
  for (const double value : values) {
    if (std::isnan(value)) continue;
    ++summary.count;
    total += value;
    squares += value * value;
    summary.largest = std::fmax(summary.largest, value);
  }
  const auto count = static_cast<double>(summary.count);
  if (count > 0) summary.mean = total / count;
  if (count > 1) summary.deviation = std::sqrt(std::max(0.0, squares - total * summary.mean) / (count - 1));
  return summary;
}

InformationStudy::InformationStudy(const BinnableColumns& data, const NetworkOptions& options,
                                   std::uint64_t seed, Backend& backend, const Progress& progress)
    : data_(data), max_bins_(options.max_bins), backend_(backend), progress_(progress), random_(seed) {
  const bool corrected = options.estimator == Estimator::corrected;
  std::vector<double> memories;
  for (Variable variable = 0; variable < data.kinds.size(); ++variable) {
    if (data.kinds[variable] != BinnableColumns::Kind::constant) varying_.push_back(variable);
    if (data.kinds[variable] == BinnableColumns::Kind::binned) binned_.push_back(variable);
    const Symbols symbols = data.symbols(variable, 0);
    gaps_.push_back(shoal::has_gaps(symbols));
    if (corrected && data.ordered) memories.push_back(memory_of(symbols));
  }
  stretch_ = stretch_for(std::move(memories), data.rows);
  if (corrected) method_.emplace(data.rows, stretch_, random_.next(), backend, progress);
}

std::vector<Symbols> InformationStudy::columns(std::span<const Compound> compounds, std::size_t bins) const {
  std::vector<std::uint8_t> needed(data_.kinds.size());
  for (const Compound& compound : compounds) {
    for (const Variable member : compound.members) needed[member] = 1;
    for (const Variable other : compound.needs) needed[other] = 1;
  }
  std::vector<Symbols> coded(needed.size());
  tbb::parallel_for(Variable{0}, static_cast<Variable>(coded.size()), [&](Variable variable) {
    if (needed[variable] != 0) coded[variable] = data_.symbols(variable, bins);
  });
  std::vector<Symbols> columns(compounds.size());
  tbb::parallel_for(std::size_t{0}, columns.size(), [&](std::size_t i) {
    const auto& [members, needs, shuffle] = compounds[i];
    Symbols column(data_.rows);
    for (std::uint64_t stream = 0; const Variable member : members) {
      column = shuffle == 0 ? joined(std::move(column), coded[member])
                            : joined(std::move(column), shuffled(coded[member], Random(shuffle, ++stream)));
    }
    for (const Variable other : needs) column = masked(std::move(column), coded[other]);
    columns[i] = std::move(column);
  });
  return columns;
}

// Each column has a shuffle of its own, so even two variables give many pairs. Long windows need fewer.
Terms InformationStudy::shuffled_terms(Members pool, std::size_t joint) {
  Terms terms;
  if (pool.empty()) return terms;
  const auto each_side = static_cast<std::uint32_t>(std::clamp<std::size_t>(16'000 / data_.rows, 2, 32));
  random_.shuffle(pool);
  std::size_t taken = 0;
  for (std::uint32_t side = 0; side < 2 * each_side; ++side) {
    Members members(side < each_side ? joint : 1);
    for (Variable& member : members) member = pool[taken++ % pool.size()];
    terms.compounds.push_back({std::move(members), {}, random_.next() | 1U});
    for (std::uint32_t other = each_side; side < each_side && other < 2 * each_side; ++other)
      terms.pairs.push_back({side, other});
  }
  return terms;
}

LevelBound InformationStudy::find_bound(std::size_t joint) {
  if (!method_) return {};
  const Terms terms = shuffled_terms(binned_, joint);
  return method_->find_bound([&](std::size_t bins) { return columns(terms.compounds, bins); }, terms.pairs,
                             max_bins_);
}

std::vector<Estimate> InformationStudy::estimate(const Terms& terms, const LevelBound& bound,
                                                 std::string_view stage) const {
  if (!method_) return bare_estimates(columns(terms.compounds, 0), terms.pairs, backend_, progress_);
  return method_->estimate([&](std::size_t bins) { return columns(terms.compounds, bins); }, terms.pairs,
                           bound, stage);
}

Verification InformationStudy::verify(std::span<const double> values, const LevelBound& bound) {
  Verification verification;
  std::vector<double> figures;
  for (const Estimate& one : estimate(shuffled_terms(varying_, 1), bound, "checking against shuffles"))
    figures.push_back(one.bits);
  verification.shuffled = summarise(figures);

  Members sample = varying_;
  random_.shuffle(sample);
  if (sample.size() > kMostRechecked) sample.erase(sample.begin() + kMostRechecked, sample.end());
  const Terms terms = all_pairs_of(sample);
  std::vector<Row> rows = shuffled_rows(data_.rows, stretch_, random_);
  rows.resize(data_.rows - data_.rows / 3);
  std::ranges::sort(rows);
  const auto fewer_rows = [&](std::size_t bins) {
    std::vector<Symbols> fewer = columns(terms.compounds, bins);
    for (Symbols& column : fewer) column = picked(column, rows);
    return fewer;
  };
  const LevelBound same_levels{
      bound.bins, bound.cells_per_row * static_cast<double>(data_.rows) / static_cast<double>(rows.size())};
  const std::vector<Estimate> again =
      DirectMethod(rows.size(), stretch_, random_.next(), backend_, progress_)
          .estimate(fewer_rows, terms.pairs, same_levels, "checking on fewer rows");
  figures.clear();
  for (std::size_t i = 0; i < again.size(); ++i) {
    const auto [first, second] = terms.pairs[i];
    figures.push_back(again[i].bits - values[sample[first] * data_.kinds.size() + sample[second]]);
  }
  verification.two_thirds = summarise(figures);
  const auto moved =
      std::ranges::count_if(figures, [](double shift) { return std::abs(shift) > kMovedBits; });
  verification.share_moved = static_cast<double>(moved) / static_cast<double>(verification.two_thirds.count);
  return verification;
}

}  // namespace shoal
