#include "estimators/watch/symbol_ties.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>

namespace shoal::watch {
namespace {

constexpr std::size_t kMostCells = 128;
constexpr std::size_t kMostTriples = 300;  // Sets of three parents are tried only if there are so few.
constexpr float kPriorCount = 0.5;         // Krichevsky and Trofimov's.
constexpr float kFullCount = 8192;         // A context is then halved, which forgets old rows.
constexpr double kLeastSaving = 8;         // Bits, beyond the cost of naming the parents.

std::uint8_t alphabet_of(std::span<const std::uint8_t> symbols) {
  std::uint8_t alphabet = 0;
  for (const std::uint8_t symbol : symbols)
    alphabet = std::max(alphabet, static_cast<std::uint8_t>(symbol + 1));
  return alphabet;  // kNoSymbol wraps round to 0.
}

bool varies(std::span<const std::uint8_t> symbols) {
  const auto is_known = [](std::uint8_t symbol) { return symbol != kNoSymbol; };
  const auto first = std::ranges::find_if(symbols, is_known);
  return 2 * std::ranges::count_if(symbols, is_known) > std::ssize(symbols) &&
         std::ranges::any_of(symbols,
                             [&](std::uint8_t symbol) { return is_known(symbol) && symbol != *first; });
}

// log2 of the gamma function at 1/2, 1, 3/2 and so on.
double log_gamma_of_half(std::size_t halves) {
  static const auto table = [] {
    std::array<double, 2 * SymbolTies::kWindow + kMostSymbols + 1> logs{0, std::log2(std::numbers::pi) / 2,
                                                                        0};
    for (std::size_t h = 3; h < logs.size(); ++h)
      logs[h] = logs[h - 2] + std::log2(static_cast<double>(h - 2) / 2);
    return logs;
  }();
  return table[halves];
}

}  // namespace

std::optional<std::size_t> SymbolTies::context(const Table& table) const {
  if (table.parents.empty()) return std::nullopt;
  std::size_t state = 0;
  for (const Parent& parent : table.parents) {
    const std::uint8_t symbol =
        parent.lag == 0 ? signals_[parent.signal].now : signals_[parent.signal].before;
    if (symbol >= parent.alphabet) return std::nullopt;
    state = state * parent.alphabet + symbol;
  }
  return state * table.alphabet;
}

void SymbolTies::advance(std::span<const Reading> row, bool follows_on) {
  for (std::size_t i = 0; i < signals_.size(); ++i) {
    signals_[i].before = follows_on ? signals_[i].now : kNoSymbol;
    signals_[i].now = row[i].symbol;
  }
  for (Signal& signal : signals_) {
    signal.evidence = 0;
    const Table& table = signal.table;
    const auto first = signal.now < table.alphabet ? context(table) : std::nullopt;
    if (!first) continue;
    const auto counts = std::span(table.counts).subspan(*first, table.alphabet);
    const auto alphabet = static_cast<float>(table.alphabet);
    const float total = std::accumulate(counts.begin(), counts.end(), kPriorCount * alphabet);
    signal.evidence = std::log2(total / (counts[signal.now] + kPriorCount) / alphabet);
  }
}

void SymbolTies::learn() {
  const std::size_t slot = learnt_rows_++ % kWindow;
  for (Signal& signal : signals_) {
    if (signal.window.empty()) {
      if (signal.now == kNoSymbol) continue;
      signal.window.assign(2 * kWindow, kNoSymbol);
    }
    signal.window[slot] = signal.now;
    signal.window[kWindow + slot] = signal.before;
    Table& table = signal.table;
    const auto first = signal.now < table.alphabet ? context(table) : std::nullopt;
    if (first && ++table.counts[*first + signal.now] > kFullCount) {
      for (float& count : std::span(table.counts).subspan(*first, table.alphabet)) count /= 2;
    }
  }
}

std::span<const std::uint8_t> SymbolTies::recent(std::size_t signal, std::size_t lag) const {
  const std::vector<std::uint8_t>& window = signals_[signal].window;
  if (window.empty()) return {};
  return std::span(window).subspan(lag * kWindow, std::min<std::size_t>(learnt_rows_, kWindow));
}

std::vector<SymbolTies::Parent> SymbolTies::candidates(std::size_t signal) const {
  std::vector<Parent> found;
  for (std::uint8_t lag = 0; lag < 2; ++lag) {
    for (std::size_t other = 0; other < signals_.size(); ++other) {
      if ((other == signal && lag == 0) || !varies(recent(other, lag))) continue;
      found.push_back({.signal = static_cast<std::uint8_t>(other),
                       .lag = lag,
                       .alphabet = alphabet_of(recent(other, lag))});
    }
  }
  return found;
}

double SymbolTies::tabulate(std::size_t signal, Table& table) const {
  std::size_t cells = table.alphabet;
  for (const Parent& parent : table.parents) cells *= parent.alphabet;
  if (cells > kMostCells) return HUGE_VAL;

  // A row that lacks a symbol goes to a cell beyond the table.
  const auto own = recent(signal, 0);
  std::array<std::uint8_t, kWindow> cell_of{};
  const auto append = [&](std::span<const std::uint8_t> symbols, std::uint8_t alphabet) {
    for (std::size_t row = 0; row < symbols.size(); ++row) {
      const std::uint8_t symbol = symbols[row];
      const std::uint8_t cell = cell_of[row];
      const bool known = symbol < alphabet && cell < kMostCells;
      cell_of[row] = known ? static_cast<std::uint8_t>(cell * alphabet + symbol) : kMostCells;
    }
  };
  for (const Parent& parent : table.parents) append(recent(parent.signal, parent.lag), parent.alphabet);
  append(own, table.alphabet);
  std::array<std::uint16_t, kMostCells + 1> counts{};
  for (std::size_t row = 0; row < own.size(); ++row) ++counts[cell_of[row]];
  table.counts.assign(counts.begin(), counts.begin() + static_cast<std::ptrdiff_t>(cells));

  double bits = counts[kMostCells] * std::log2(table.alphabet);
  for (std::size_t first = 0; first < cells; first += table.alphabet) {
    std::size_t total = 0;
    for (std::size_t cell = first; cell < first + table.alphabet; ++cell) {
      total += counts[cell];
      bits -= log_gamma_of_half(2U * counts[cell] + 1) - log_gamma_of_half(1);
    }
    bits += log_gamma_of_half(2 * total + table.alphabet) - log_gamma_of_half(table.alphabet);
  }
  return bits;
}

// By minimum description length. The present table has more rows behind it, and stays unless clearly beaten.
void SymbolTies::refit(std::size_t signal) {
  if (!varies(recent(signal, 0))) return;
  const std::vector<Parent> all = candidates(signal);
  const double bits_per_parent = std::log2(static_cast<double>(all.size()) + 1);
  Table& table = signals_[signal].table;
  Table trial{.parents = table.parents, .alphabet = alphabet_of(recent(signal, 0)), .counts = {}};
  const auto cost = [&] {
    return tabulate(signal, trial) + bits_per_parent * static_cast<double>(trial.parents.size());
  };
  double least = trial.alphabet > table.alphabet ? HUGE_VAL : cost() - kLeastSaving;
  const auto consider = [&](std::initializer_list<Parent> parents) {
    trial.parents = parents;
    if (const double bits = cost(); bits < least) {
      least = bits;
      table = trial;
    }
  };
  consider({});
  const std::size_t count = all.size();
  const bool try_triples = count * count * count <= 6 * kMostTriples;
  for (std::size_t a = 0; a < count; ++a) {
    consider({all[a]});
    for (std::size_t b = 0; b < a; ++b) {
      // Pairs of mixed lags would double the work, so they are tried only with the signal's own past.
      if (all[a].lag == all[b].lag || all[a].signal == signal) consider({all[b], all[a]});
      for (std::size_t c = 0; try_triples && c < b; ++c) consider({all[c], all[b], all[a]});
    }
  }
}

std::uint8_t SymbolTies::expected(std::size_t signal) const {
  const Table& table = signals_[signal].table;
  const auto first = context(table);
  if (!first) return kNoSymbol;
  const auto counts = std::span(table.counts).subspan(*first, table.alphabet);
  return static_cast<std::uint8_t>(std::ranges::max_element(counts) - counts.begin());
}

std::vector<std::size_t> SymbolTies::parents(std::size_t signal) const {
  std::vector<std::size_t> found;
  for (const Parent& parent : signals_[signal].table.parents) found.push_back(parent.signal);
  return found;
}

std::size_t SymbolTies::bytes() const {
  std::size_t total = 0;
  for (const Signal& signal : signals_) {
    total += sizeof(Signal) + signal.window.size() + signal.table.parents.size() * sizeof(Parent) +
             signal.table.counts.size() * sizeof(float);
  }
  return total;
}

}  // namespace shoal::watch
