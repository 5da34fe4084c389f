#include "stream/coding/encoder.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

#include "stream/coding/counter.h"
#include "stream/coding/missing.h"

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

constexpr double kImbalance = 0.2;  // By this share the fullest bin may exceed that of fresh edges.

std::size_t most_symbols(Method current) {
  if (current == Method::automatic) return kFewValues.first;
  return current == Method::symbols ? kFewValues.from_below : kFewValues.from_above;
}

bool is_slow(std::span<const double> levels, std::span<const Row> breaks, Method current) {
  const double correlation = lag_correlation(levels, breaks);
  if (current == Method::quantile) return correlation > kSlowCorrelation.from_below;
  return correlation > (current == Method::change ? kSlowCorrelation.from_above : kSlowCorrelation.first);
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

void fit_edges(std::span<const double> values, const CodingRule& rule, Encoder& coding) {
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

struct Kinds {
  std::size_t present;
  std::size_t texts = 0;
};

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

CodedSignal set_aside(Unusable why) { return {.symbols = {}, .unusable = why}; }

CodedSignal code_numbers(const Signal& signal, const CodingRule& rule, bool ordered, Encoder& coding) {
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

std::optional<CodedSignal> code_as_symbols(std::span<const Value> values, std::size_t most, Encoder& coding) {
  std::optional<Column> ranked = rank_values(values, most);
  if (!ranked) return std::nullopt;
  if (ranked->alphabet < 2) return set_aside(Unusable::constant);
  coding = {.method = Method::symbols, .edges = {}};
  return CodedSignal{.symbols = std::move(ranked->symbols), .unusable = std::nullopt};
}

CodedSignal code_texts(const Signal& signal, std::size_t texts, Encoder& coding) {
  std::vector<Value> values = signal.values;
  if (2 * static_cast<std::size_t>(std::ranges::count_if(values, &Value::is_date)) > texts)
    return set_aside(Unusable::time);
  // A few numbers are states like the others. Many are left over from before a change of type.
  std::vector<Value> numbers;
  std::ranges::copy_if(values, std::back_inserter(numbers), &Value::is_number);
  if (!rank_values(numbers, kFewValues.first)) std::ranges::replace_if(values, &Value::is_number, Value());
  return code_as_symbols(values, std::max(kFewValues.first, texts / 2), coding)
      .value_or(set_aside(Unusable::identifier));
}

CodedSignal code_levels(const Signal& signal, const CodingRule& rule, bool ordered, Encoder& coding) {
  std::size_t most = 1;  // Distinct values that are taken as they are.
  if (rule.method == Method::symbols) most = signal.values.size();
  if (rule.method == Method::automatic) most = most_symbols(coding.method);
  std::optional<CodedSignal> coded = code_as_symbols(signal.values, most, coding);
  return coded ? std::move(*coded) : code_numbers(signal, rule, ordered, coding);
}

CodedSignal code_counter(const Signal& counter, const CodingRule& rule, Encoder& coding) {
  const std::size_t period = sampling_period(levels_of(counter), counter.breaks, coding.period);
  Signal rates = rates_of(counter, period);
  CodedSignal coded =
      is_clock(counter, rates) ? set_aside(Unusable::steady_change) : code_levels(rates, rule, true, coding);
  coded.measured = std::move(rates);
  return coded;
}

}  // namespace

CodedSignal code_signal(const Signal& signal, const CodingRule& rule, bool ordered, Encoder& coding) {
  const auto [present, texts] = count_kinds(signal);
  if (2 * present < signal.values.size()) return set_aside(Unusable::mostly_missing);
  if (2 * texts > present) return code_texts(signal, texts, coding);

  std::optional<Signal> cleaned = rule.method == Method::symbols ? std::nullopt : without_stand_ins(signal);
  const Signal& numbers = cleaned ? *cleaned : signal;
  const bool counter = ordered && rule.method == Method::automatic && is_counter(numbers, coding.counter);
  if (counter != coding.counter) coding = {};
  CodedSignal coded =
      counter ? code_counter(numbers, rule, coding) : code_levels(numbers, rule, ordered, coding);
  coding.counter = counter;
  if (cleaned) coded.stray_texts = present - count_kinds(*cleaned).present;
  if (!coded.measured) coded.measured = std::move(cleaned);
  return coded;
}

}  // namespace shoal
