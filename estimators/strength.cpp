#include "estimators/strength.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <valarray>
#include <vector>

#include "kernels/sums.h"

namespace shoal {
namespace {

constexpr std::size_t kStretches = 10;

// A figure without each stretch in turn, and last with all the rows.
using Jackknife = std::valarray<double>;

Jackknife entropy(const std::vector<const Column*>& columns) {
  const std::size_t rows = columns.front()->symbols.size();
  std::size_t cells = 1;
  for (const Column* column : columns) cells *= column->alphabet;
  std::vector<std::vector<Count>> left_out(kStretches + 1, std::vector<Count>(cells));
  std::vector<Count> all(cells);
  for (std::size_t row = 0; row < rows; ++row) {
    std::size_t cell = 0;
    for (const Column* column : columns) cell = cell * column->alphabet + column->symbols[row];
    ++left_out[row * kStretches / rows][cell];
    ++all[cell];
  }
  const NLogN table = n_log_n_table(rows);
  Jackknife entropies(kStretches + 1);
  for (std::size_t stretch = 0; stretch <= kStretches; ++stretch) {
    Sum sum = 0;
    std::size_t kept = 0;
    for (std::size_t cell = 0; cell < cells; ++cell) {
      sum += (*table)[all[cell] - left_out[stretch][cell]];
      kept += all[cell] - left_out[stretch][cell];
    }
    entropies[stretch] = to_bits(static_cast<double>((*table)[kept] - sum), std::max<std::size_t>(kept, 1));
  }
  return entropies;
}

Jackknife mutual_information(std::vector<const Column*> a, const Column& b) {
  const Jackknife apart = entropy(a) + entropy({&b});
  a.push_back(&b);
  return apart - entropy(a);
}

// Ten stretches can agree by luck, so the error is never taken for less than independent rows would give.
Strength summarise(const Jackknife& figures, std::size_t row_total, double freedom) {
  constexpr auto kCount = static_cast<double>(kStretches);
  const Jackknife without = figures[std::slice(0, kStretches, 1)];
  const double mean = without.sum() / kCount;
  const double bits = std::max(0.0, kCount * figures[kStretches] - (kCount - 1) * mean);
  const Jackknife offsets = without - mean;
  const double variance = (kCount - 1) / kCount * (offsets * offsets).sum();
  const double chi_square_per_bit = 2 * std::numbers::ln2 * static_cast<double>(row_total);
  const double least =
      (2 * freedom + 4 * bits * chi_square_per_bit) / (chi_square_per_bit * chi_square_per_bit);
  return {bits, std::sqrt(std::max(variance, least))};
}

}  // namespace

bool is_gone(const Strength& strong, const Strength& weak) {
  constexpr double kStandardErrors = 4.5;
  const double doubt = std::sqrt(strong.error * strong.error + weak.error * weak.error);
  return !weak.is_something() && weak.bits < strong.bits / 4 &&
         strong.bits - weak.bits > kStandardErrors * doubt;
}

Strength mutual_strength(const Column& a, const Column& b) {
  return summarise(mutual_information({&a}, b), a.symbols.size(), (a.alphabet - 1.0) * (b.alphabet - 1.0));
}

Strength conditional_strength(const Column& a, const Column& b, const Column& given) {
  return summarise(mutual_information({&a, &given}, b) - mutual_information({&given}, b), a.symbols.size(),
                   (a.alphabet - 1.0) * (b.alphabet - 1.0) * given.alphabet);
}

Strength pattern_difference(std::span<const Column> members, const Column& side) {
  std::vector<const Column*> all;
  Jackknife alone(kStretches + 1);
  double cells = 1;
  for (const Column& member : members) {
    all.push_back(&member);
    alone += mutual_information({&member}, side);
    cells *= member.alphabet;
  }
  return summarise(mutual_information(all, side) - alone, side.symbols.size(), cells - 1);
}

}  // namespace shoal
