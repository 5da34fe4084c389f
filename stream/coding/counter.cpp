#include "stream/coding/counter.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace shoal {
namespace {

constexpr std::size_t kFewestRises = 4;
constexpr std::size_t kRisesPerReset = 8;

// From 2001 to 2100, in seconds or their thousandths, millionths or billionths.
bool is_unix_time(double level) {
  return std::ranges::any_of(std::initializer_list<double>{1e9, 1e12, 1e15, 1e18},
                             [&](double unit) { return level >= unit && level < 4.1 * unit; });
}

}  // namespace

bool is_counter(const Signal& signal, Breaks breaks, bool was_counter) {
  std::size_t rises = 0;
  std::size_t resets = 0;
  double previous = NAN;
  for (std::size_t row = 0; row < signal.values.size(); ++row) {
    const double level = signal.values[row].as_number();
    if (std::isnan(level)) continue;
    if (level < 0) return false;
    rises += level > previous ? 1 : 0;
    if (level < previous) {
      if (2 * level >= previous && !std::ranges::binary_search(breaks, row)) return false;
      if (++resets * kRisesPerReset > signal.values.size()) return false;
    }
    previous = level;
  }
  if (was_counter) return resets <= 1 + 2 * rises / kRisesPerReset;
  return rises >= std::max(kFewestRises, resets * kRisesPerReset);
}

Signal rates_of(const Signal& counter, Breaks breaks, std::size_t period) {
  Signal rates;
  rates.values.reserve(counter.values.size());
  for (const double gain : changes_of(counter, breaks, period))
    rates.values.push_back(gain < 0 ? Value() : Value::number(gain));
  // A system's first snapshot has no rate of its own.
  if (!counter.earlier && rates.values.size() > 1) rates.values[0] = rates.values[1];
  return rates;
}

bool is_clock(const Signal& counter, const Signal& rates) {
  std::vector<double> steps = levels_of(rates);
  std::erase_if(steps, [](double step) { return std::isnan(step); });
  if (steps.empty() || std::ranges::min(steps) == 0) return false;
  const auto middle = steps.begin() + std::ssize(steps) / 2;
  std::ranges::nth_element(steps, middle);
  const double usual = *middle;
  const auto share_within = [&](double tolerance) {
    const auto near = [&](double step) { return std::abs(step - usual) <= tolerance * usual; };
    return static_cast<double>(std::ranges::count_if(steps, near)) / static_cast<double>(steps.size());
  };
  if (is_unix_time(counter.values.back().as_number())) return share_within(0.05) >= 0.75;
  const auto is_multiple = [&](double step) { return std::abs(std::remainder(step, usual)) <= 1e-6 * usual; };
  return share_within(1e-6) >= 0.9 && std::ranges::all_of(steps, is_multiple);
}

}  // namespace shoal
