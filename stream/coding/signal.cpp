#include "stream/coding/signal.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <utility>

#include "kernels/sampling_period.h"

namespace shoal {
namespace {

constexpr double kChangeDigits = 12;  // Kept of a change, counted from the level's first digit.

// Numbers values as they first appear. The table is kept sparse, so that the first probe nearly always hits.
class Numbering {
 public:
  Symbol number_of(Value value) {
    Slot* slot = find(value);
    if (slot->number != kAbsent) return slot->number;
    *slot = {value, static_cast<Symbol>(distinct_.size())};
    distinct_.push_back(*slot);
    if (4 * distinct_.size() > slots_.size()) {
      slots_.assign(4 * slots_.size(), {});
      shift_ -= 2;
      for (const Slot& known : distinct_) *find(known.value) = known;
    }
    return distinct_.back().number;
  }

  std::size_t size() const { return distinct_.size(); }

  // Turns numbers into ranks. It ends the numbering.
  Ranks ranked(Symbols symbols) {
    std::ranges::sort(distinct_, {}, [](const Slot& slot) { return slot.value.sort_key(); });
    Symbols rank_of(size());
    std::vector<Value> values;
    for (const Slot& slot : distinct_) {
      rank_of[slot.number] = static_cast<Symbol>(values.size());
      values.push_back(slot.value);
    }
    for (Symbol& symbol : symbols) symbol = symbol == kAbsent ? symbol : rank_of[symbol];
    return {std::move(symbols), std::move(values)};
  }

 private:
  struct Slot {
    Value value;
    Symbol number = kAbsent;
  };

  Slot* find(Value value) {
    const auto bits = std::bit_cast<std::uint64_t>(value);
    std::size_t place = (bits ^ bits >> 32U) * 0x9E3779B97F4A7C15 >> shift_;
    while (slots_[place].value != value && slots_[place].number != kAbsent)
      place = (place + 1) & (slots_.size() - 1);
    return &slots_[place];
  }

  unsigned shift_ = 64 - 7;
  std::vector<Slot> slots_ = std::vector<Slot>(std::size_t{1} << (64 - shift_));
  std::vector<Slot> distinct_;
};

// A power of ten, so that decimal data stays exact. The median ignores a wild reading.
double rounding_scale(std::span<const double> levels) {
  std::vector<double> sizes;
  for (const double level : levels) {
    if (std::abs(level) > 0) sizes.push_back(std::abs(level));
  }
  if (sizes.empty()) return 1;
  const auto median = sizes.begin() + std::ssize(sizes) / 2;
  std::ranges::nth_element(sizes, median);
  return std::pow(10.0, kChangeDigits - std::floor(std::log10(*median)));
}

// Must be asked of every row, in order.
bool take_break(std::span<const Row>& breaks, std::size_t row) {
  if (breaks.empty() || breaks.front() != row) return false;
  breaks = breaks.subspan(1);
  return true;
}

// The rows from each change of level to the next, with no break between.
std::vector<Row> gaps_between_changes(std::span<const double> levels, std::span<const Row> breaks) {
  std::vector<Row> gaps;
  std::size_t last = 0;
  for (std::size_t row = 0; row < levels.size(); ++row) {
    if (take_break(breaks, row) || row == 0) {
      last = 0;
      continue;
    }
    if (!std::islessgreater(levels[row - 1], levels[row])) continue;
    if (last > 0) gaps.push_back(static_cast<Row>(row - last));
    last = row;
  }
  return gaps;
}

}  // namespace

Kinds count_kinds(const Signal& signal) {
  Kinds kinds{signal.values.size()};
  for (const Value value : signal.values) {
    if (value.is_number()) [[likely]]
      continue;
    kinds.present -= value.is_missing() ? 1 : 0;
    kinds.texts += value.is_text() ? 1 : 0;
  }
  return kinds;
}

std::optional<Ranks> rank_values(std::span<const Value> values, std::size_t most) {
  Numbering numbering;
  Symbols symbols(values.size());
  for (std::size_t row = 0; row < values.size(); ++row) {
    symbols[row] = values[row].is_missing() ? kAbsent : numbering.number_of(values[row]);
    if (numbering.size() > most) return std::nullopt;
  }
  return numbering.ranked(std::move(symbols));
}

std::vector<double> levels_of(const Signal& signal) {
  std::vector<double> levels(signal.values.size());
  std::ranges::transform(signal.values, levels.begin(), &Value::as_number);
  return levels;
}

std::pair<double, double> range_of(const Signal& signal, bool (*ignored)(double)) {
  std::pair range{HUGE_VAL, -HUGE_VAL};
  for (const Value value : signal.values) {
    if (value.is_number() && (ignored == nullptr || !ignored(value.as_number())))
      range = {std::min(range.first, value.as_number()), std::max(range.second, value.as_number())};
  }
  return range;
}

std::vector<double> changes_of(const Signal& signal, Breaks breaks, std::size_t period) {
  std::vector<double> changes = levels_of(signal);
  const double scale = rounding_scale(changes);
  double previous = signal.earlier.value_or(Value()).as_number();
  double last_change = 0;
  std::size_t rows_to_hold = 0;

  for (std::size_t row = 0; row < changes.size(); ++row) {
    double& entry = changes[row];
    const double change = take_break(breaks, row) ? NAN : entry - previous;
    previous = entry;
    if (change == 0 && rows_to_hold > 0) {
      --rows_to_hold;
    } else {
      last_change = std::isfinite(change * scale) ? std::nearbyint(change * scale) / scale : change;
      rows_to_hold = change == 0 || std::isnan(change) ? 0 : period - 1;
    }
    entry = last_change;
  }
  return changes;
}

double lag_correlation(std::span<const double> levels, std::span<const Row> breaks) {
  const auto for_each_pair = [&](const auto& visit) {
    std::span<const Row> ahead = breaks;
    for (std::size_t row = 0; row < levels.size(); ++row) {
      if (take_break(ahead, row) || row == 0) continue;
      if (!std::isnan(levels[row - 1]) && !std::isnan(levels[row])) visit(levels[row - 1], levels[row]);
    }
  };
  double pairs = 0;
  double sum_x = 0;
  double sum_y = 0;
  for_each_pair([&](double x, double y) {
    ++pairs;
    sum_x += x;
    sum_y += y;
  });
  const double mean_x = sum_x / pairs;
  const double mean_y = sum_y / pairs;
  double xx = 0;
  double yy = 0;
  double xy = 0;
  for_each_pair([&](double x, double y) {
    xx += (x - mean_x) * (x - mean_x);
    yy += (y - mean_y) * (y - mean_y);
    xy += (x - mean_x) * (y - mean_y);
  });
  const double correlation = xy / (std::sqrt(xx) * std::sqrt(yy));
  return std::isfinite(correlation) ? correlation : 0;
}

std::size_t sampling_period(std::span<const double> levels, std::span<const Row> breaks,
                            std::size_t current) {
  return period_of_levels(gaps_between_changes(levels, breaks), static_cast<Row>(current));
}

}  // namespace shoal
