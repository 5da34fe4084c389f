#include "stream/coding/missing.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>

namespace shoal {
namespace {

constexpr double kFarOut = 3;  // Times the range of the other values.
constexpr std::size_t kFewestFrozen = 3;
constexpr std::size_t kFewLevels = 8;
constexpr std::size_t kLevelsSampled = 256;
constexpr std::size_t kLongRun = 12;  // Times the usual one.
constexpr double kMostlyShared = 0.6;

template <class Wanted>
std::pair<double, double> range_of(const Signal& signal, const Wanted& wanted) {
  std::pair range{HUGE_VAL, -HUGE_VAL};
  for (const Value value : signal.values) {
    if (value.is_number() && wanted(value.as_number()))
      range = {std::min(range.first, value.as_number()), std::max(range.second, value.as_number())};
  }
  return range;
}

bool has_many_levels(std::span<const Value> values) {
  std::vector<Value> sample;
  for (std::size_t row = 0; row < values.size(); row += 1 + values.size() / kLevelsSampled) {
    if (values[row].is_number()) sample.push_back(values[row]);
  }
  return !rank_values(sample, kFewLevels);
}

std::size_t count_of_commonest(std::vector<double> values) {
  std::ranges::sort(values);
  std::size_t most = 0;
  for (std::size_t i = 0; i < values.size(); ++i) most += values[i] == values[i - most] ? 1 : 0;
  return most;
}

struct Run {
  Row first;
  std::size_t length;
};

}  // namespace

bool is_error_code(double level) {
  constexpr std::array kCodes{-999.0,   -999.25, -999.9, -9999.0, -9999.9, -99999.0, -32768.0,
                              -32767.0, 999.9,   9999.0, 9999.9,  99999.0, 32767.0,  65535.0};
  return std::abs(level) >= 999 && (std::abs(level) > 1e30 || std::ranges::count(kCodes, level) > 0);
}

std::optional<Signal> without_stand_ins(const Signal& signal) {
  const auto is_suspect = [](Value value) { return value.is_text() || is_error_code(value.as_number()); };
  if (std::ranges::none_of(signal.values, is_suspect)) return std::nullopt;
  const auto range = range_of(signal, [](double level) { return !is_error_code(level); });
  const double margin = kFarOut * (range.second - range.first);
  const auto stands_in = [&](Value value) {
    const double level = value.as_number();
    return value.is_text() || (margin > 0 && is_error_code(level) &&
                               (level < range.first - margin || level > range.second + margin));
  };
  Signal cleaned = signal;
  std::ranges::replace_if(cleaned.values, stands_in, Value());
  if (cleaned.earlier && stands_in(*cleaned.earlier)) cleaned.earlier = Value();
  return cleaned;
}

std::vector<Row> frozen_rows(const Signal& signal) {
  const std::vector<Value>& values = signal.values;
  std::size_t repeats = 0;
  for (std::size_t row = 1; row < values.size(); ++row) repeats += values[row] == values[row - 1] ? 1 : 0;
  if (repeats < kFewestFrozen || !has_many_levels(values)) return {};

  const std::vector<double> levels = levels_of(signal);
  const std::size_t period = sampling_period(levels, signal.breaks, 1);
  const auto [lowest, highest] = range_of(signal, [](double /*level*/) { return true; });
  std::vector<Run> runs;
  std::size_t overdue = 0;
  for (Row row = 0; row < values.size(); ++row) {
    if (!(levels[row] > lowest && levels[row] < highest)) continue;
    if (row == 0 || levels[row] != levels[row - 1]) runs.push_back({row, 0});
    overdue += ++runs.back().length > period ? 1 : 0;
  }
  if (overdue < kFewestFrozen) return {};

  // By chance, no change at all is about as common as the commonest change.
  std::vector<double> changes = changes_of(signal, 1);
  std::erase_if(changes, [](double change) { return change == 0 || std::isnan(change); });
  const std::size_t by_chance = count_of_commonest(changes);
  std::size_t longest_natural = period;
  if (5 * by_chance > changes.size() || overdue <= 3 * by_chance) {
    std::vector<Run> sorted = runs;
    const auto median = sorted.begin() + std::ssize(sorted) / 2;
    std::ranges::nth_element(sorted, median, {}, &Run::length);
    longest_natural = kLongRun * median->length;
  }
  std::vector<Row> rows;
  for (const Run& run : runs) {
    for (std::size_t i = period; run.length > longest_natural && i < run.length; ++i)
      rows.push_back(static_cast<Row>(run.first + i));
  }
  return rows;
}

void keep_shared(std::span<std::vector<Row>> frozen, std::size_t rows) {
  struct Marks {
    std::vector<Row>* rows;
    std::vector<std::uint64_t> own;  // A bit for each row.
    std::vector<std::uint64_t> shared;
  };
  const std::vector<std::uint64_t> none((rows + 63) / 64);
  std::vector<Marks> all;
  for (std::vector<Row>& listed : frozen) {
    if (listed.empty()) continue;
    Marks& marks = all.emplace_back(Marks{&listed, none, none});
    for (const Row row : listed) marks.own[row / 64] |= std::uint64_t{1} << (row % 64);
  }
  for (auto a = all.begin(); a != all.end(); ++a) {
    for (auto b = all.begin(); b != a; ++b) {
      double both = 0;
      for (std::size_t i = 0; i < none.size(); ++i) both += std::popcount(a->own[i] & b->own[i]);
      const auto by_chance =
          static_cast<double>(a->rows->size() * b->rows->size()) / static_cast<double>(rows);
      const auto most = static_cast<double>(std::max(a->rows->size(), b->rows->size()));
      if (both < kFewestFrozen || both - by_chance < kMostlyShared * (most - by_chance)) continue;
      for (std::size_t i = 0; i < none.size(); ++i) {
        a->shared[i] |= a->own[i] & b->own[i];
        b->shared[i] |= a->own[i] & b->own[i];
      }
    }
  }
  for (const Marks& marks : all)
    std::erase_if(*marks.rows, [&](Row row) { return (marks.shared[row / 64] >> (row % 64) & 1U) == 0; });
}

}  // namespace shoal
