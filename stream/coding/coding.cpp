#include "stream/coding/coding.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace shoal {
namespace {

// Where `auto` draws a line: for a first choice, and to leave the side that was chosen.
template <class T>
struct Threshold {
  T first;
  T from_below;
  T from_above;
};
constexpr Threshold<std::size_t> kFewValues{.first = 8, .from_below = 16, .from_above = 4};
constexpr Threshold<double> kSlowCorrelation{.first = 0.8, .from_below = 0.9, .from_above = 0.6};

constexpr double kImbalance = 0.2;     // By this share the fullest bin may exceed that of fresh edges.
constexpr std::size_t kClockGaps = 8;  // Fewer changes than this do not show a sampling period.

std::size_t most_symbols(Method current) {
  if (current == Method::automatic) return kFewValues.first;
  return current == Method::symbols ? kFewValues.from_below : kFewValues.from_above;
}

bool is_slow(std::span<const double> levels, std::span<const Row> breaks, Method current) {
  const double correlation = lag_correlation(levels, breaks);
  if (current == Method::quantile) return correlation > kSlowCorrelation.from_below;
  return correlation > (current == Method::change ? kSlowCorrelation.from_above : kSlowCorrelation.first);
}

std::size_t sampling_period(std::span<const double> levels, std::span<const Row> breaks,
                            std::size_t current) {
  const std::vector<std::size_t> gaps = gaps_between_changes(levels, breaks);
  if (gaps.size() < kClockGaps) return current;
  // One lost snapshot shifts the clock's phase without changing its period.
  const auto on_the_clock = std::ranges::count_if(gaps, [&](std::size_t gap) { return gap % current == 0; });
  if (current > 1 && 2 * on_the_clock > std::ssize(gaps)) return current;
  return std::accumulate(gaps.begin(), gaps.end(), std::size_t{0}, std::gcd<std::size_t, std::size_t>);
}

Edges trend_edges(std::span<const double> changes, double dead_band) {
  double total = 0;
  double count = 0;
  for (const double change : changes) {
    if (!std::isfinite(change)) continue;
    total += std::abs(change);
    ++count;
  }
  const double band = count == 0 ? 0 : dead_band * total / count;
  return {std::nextafter(-band, -HUGE_VAL), band};  // Both ends of the band are steady.
}

void fit_edges(std::span<const double> values, const CodingRule& rule, Coding& coding) {
  const double fullest = fullest_share(values, coding.edges);
  if (!coding.edges.empty() && fullest <= 1 / static_cast<double>(rule.bins) + kImbalance) return;
  Edges fresh =
      coding.method == Method::trend ? trend_edges(values, rule.dead_band) : equal_bins(values, rule.bins);
  const double fresh_fullest = fullest_share(values, fresh);
  const bool hides_variation = fullest == 1 && fresh_fullest < 1;
  if (coding.edges.empty() || hides_variation || fullest > fresh_fullest + kImbalance) {
    coding.edges = std::move(fresh);
  }
}

CodedSignal set_aside(Unusable why) { return {.symbols = {}, .unusable = why}; }

CodedSignal code_numbers(const Signal& signal, const CodingRule& rule, bool ordered, Coding& coding) {
  std::vector<double> values = levels_of(signal);
  Method method = rule.method;
  std::size_t period = 1;
  if (method == Method::automatic) {
    method = ordered && is_slow(values, signal.breaks, coding.method) ? Method::change : Method::quantile;
    if (method == Method::change) period = sampling_period(values, signal.breaks, coding.period);
  }
  if (method != coding.method || period != coding.period)
    coding = {.method = method, .edges = {}, .period = period};

  const bool differenced = method != Method::quantile;
  if (differenced) values = changes_of(signal, period);
  fit_edges(values, rule, coding);
  if (fullest_share(values, coding.edges) == 1) {
    const bool all_missing = std::ranges::all_of(values, [](double value) { return std::isnan(value); });
    if (all_missing) return set_aside(Unusable::too_many_gaps);
    return set_aside(differenced ? Unusable::steady_change : Unusable::constant);
  }
  // A system's first snapshot has no change. It comes last here, so that it makes no clock vary.
  // Rows at breaks stay missing: there may be many, and calling them steady would tie all signals together.
  if (differenced && !signal.earlier && signal.values.front().is_number()) values.front() = 0;
  return {.symbols = apply_bins(values, coding.edges), .unusable = std::nullopt};
}

}  // namespace

CodedSignal code_signal(const Signal& signal, const CodingRule& rule, bool ordered, Coding& coding) {
  const std::vector<Value>& values = signal.values;
  const std::size_t present = values.size() - std::ranges::count_if(values, &Value::is_missing);
  const std::size_t texts = std::ranges::count_if(values, &Value::is_text);
  if (2 * present < values.size()) return set_aside(Unusable::mostly_missing);

  // The most distinct values that are taken as they are.
  const bool textual = 2 * texts > present;
  std::size_t most = 1;
  if (textual) {
    most = std::max(kFewValues.first, present / 2);
  } else if (rule.method == Method::symbols) {
    most = present;
  } else if (rule.method == Method::automatic) {
    most = most_symbols(coding.method);
  }
  if (std::optional<Column> ranked = rank_values(values, most)) {
    if (ranked->alphabet < 2) return set_aside(Unusable::constant);
    coding = {.method = Method::symbols, .edges = {}};
    return {.symbols = std::move(ranked->symbols), .unusable = std::nullopt};
  }
  if (textual) return set_aside(Unusable::identifier);

  CodedSignal coded = code_numbers(signal, rule, ordered, coding);
  coded.stray_texts = texts;
  return coded;
}

}  // namespace shoal
