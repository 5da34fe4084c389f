#pragma once

// Seeded systems whose organisation is known.

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <utility>
#include <vector>

#include "kernels/frame.h"
#include "kernels/random.h"

namespace shoal::testing {

inline Column noise(Random& random, std::size_t rows, Symbol alphabet = 2) {
  std::vector<Symbol> symbols(rows);
  for (Symbol& symbol : symbols) symbol = random.below(alphabet);
  return make_column(std::move(symbols));
}

// Each symbol is drawn afresh with the given chance.
inline Column noisy_copy(Random& random, Column column, double chance) {
  for (Symbol& symbol : column.symbols) {
    if (random.uniform() < chance) symbol = random.below(column.alphabet);
  }
  return make_column(std::move(column.symbols));
}

inline Column delayed(Column column, int delay) {
  std::rotate(column.symbols.begin(), column.symbols.end() - delay, column.symbols.end());
  return column;
}

// Keeps its symbol from row to row, except with the given chance.
inline Column sticky(Random& random, std::size_t rows, Symbol alphabet, double chance) {
  std::vector<Symbol> symbols(rows, random.below(alphabet));
  for (std::size_t row = 1; row < rows; ++row) {
    symbols[row] = random.uniform() < chance ? random.below(alphabet) : symbols[row - 1];
  }
  return make_column(std::move(symbols));
}

// Each symbol for `period` rows.
inline Column held(const Column& samples, std::size_t period) {
  Column column{{}, samples.alphabet};
  for (const Symbol symbol : samples.symbols) column.symbols.insert(column.symbols.end(), period, symbol);
  return column;
}

inline Frame followers(Random& random, const Column& leader, std::size_t size, double chance) {
  Frame frame{leader};
  while (frame.size() < size) frame.push_back(noisy_copy(random, leader, chance));
  return frame;
}

// Dependent as a whole, while every smaller part is independent.
inline Frame parity(Random& random, std::size_t rows, std::size_t size, double chance = 0) {
  Frame frame;
  Column last{std::vector<Symbol>(rows), 2};
  while (frame.size() + 1 < size) {
    frame.push_back(noise(random, rows));
    for (std::size_t row = 0; row < rows; ++row) last.symbols[row] ^= frame.back().symbols[row];
  }
  frame.push_back(noisy_copy(random, last, chance));
  return frame;
}

// Groups of six followers, cut off at `width`.
inline Frame grouped(Random& random, std::size_t width, std::size_t rows, Symbol alphabet, double chance) {
  Frame frame;
  while (frame.size() < width) {
    for (Column& column : followers(random, noise(random, rows, alphabet), 6, chance))
      frame.push_back(std::move(column));
  }
  frame.resize(width);
  return frame;
}

inline Frame joined(const std::vector<Frame>& frames) {
  Frame all;
  for (const Frame& frame : frames) all.insert(all.end(), frame.begin(), frame.end());
  return all;
}

inline Frame rows_of(const Frame& frame, Row first, std::size_t count) {
  std::vector<Row> rows(count);
  std::iota(rows.begin(), rows.end(), first);
  return select_rows(frame, rows);
}

}  // namespace shoal::testing
