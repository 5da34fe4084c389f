#include "stream/coding/encoder.h"

#include <algorithm>
#include <cmath>

#include <utility>

#include "stream/coding/counter.h"

namespace shoal {
namespace {

// Where `auto` draws a line: for a first choice, and to leave the side that was chosen.
template <class T>
struct Threshold {
  T first;
  T from_below;
  T from_above;
};
constexpr Threshold<std::size_t> kFewValues{.first = kFewStates, .from_below = 16, .from_above = 4};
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

void fit_edges(std::span<const double> values, const CodingRule& rule, Encoder& encoder) {
  const double fullest = fullest_share(values, encoder.edges);
  if (!encoder.edges.empty() && fullest <= 1 / static_cast<double>(rule.bins) + kImbalance) return;
  Edges fresh =
      encoder.method == Method::trend ? trend_edges(values, rule.dead_band) : equal_bins(values, rule.bins);
  const double fresh_fullest = fullest_share(values, fresh);
  const bool hides_variation = fullest == 1 && fresh_fullest < 1;
  if (encoder.edges.empty() || hides_variation || fullest > fresh_fullest + kImbalance) {
    encoder.edges = std::move(fresh);
  }
}

CodedSignal set_aside(Unusable why) { return {.unusable = why}; }

// A system's first snapshot has no change. Rows at breaks stay missing: there may be many, and calling them
// steady would tie all signals together.
Symbols bin(std::vector<double> values, const Signal& signal, const Encoder& encoder) {
  if (encoder.is_differenced() && !signal.earlier && signal.values.front().is_number()) values.front() = 0;
  return apply_bins(values, encoder.edges);
}

CodedSignal fit_bins(const Signal& signal, Breaks breaks, const CodingRule& rule, bool ordered,
                     Encoder& encoder) {
  std::vector<double> values = levels_of(signal);
  Method method = rule.method;
  std::size_t period = 1;
  if (method == Method::automatic) {
    method = ordered && is_slow(values, breaks, encoder.method) ? Method::change : Method::quantile;
    if (method == Method::change) period = sampling_period(values, breaks, encoder.period);
  }
  if (method != encoder.method || period != encoder.period) encoder = {.method = method, .period = period};

  if (encoder.is_differenced()) values = changes_of(signal, breaks, period);
  fit_edges(values, rule, encoder);
  if (fullest_share(values, encoder.edges) == 1) {
    const bool all_missing = std::ranges::all_of(values, [](double value) { return std::isnan(value); });
    if (all_missing) return set_aside(Unusable::too_many_gaps);
    return set_aside(encoder.is_differenced() ? Unusable::steady_change : Unusable::constant);
  }
  return {.symbols = bin(std::move(values), signal, encoder)};
}

// Nothing if there are more than `most`.
std::optional<CodedSignal> fit_states(const Signal& signal, std::size_t most, Encoder& encoder) {
  std::optional<Ranks> ranks = rank_values(signal.values, most);
  if (!ranks) return std::nullopt;
  if (ranks->distinct.size() < 2) return set_aside(Unusable::constant);
  encoder = {.method = Method::symbols, .states = std::move(ranks->distinct)};
  return CodedSignal{.symbols = std::move(ranks->symbols)};
}

CodedSignal fit_texts(const Signal& signal, std::size_t texts, Encoder& encoder) {
  if (2 * static_cast<std::size_t>(std::ranges::count_if(signal.values, &Value::is_date)) > texts)
    return set_aside(Unusable::time);
  return fit_states(signal, std::max(kFewStates, texts / 2), encoder)
      .value_or(set_aside(Unusable::identifier));
}

CodedSignal fit_numbers(const Signal& signal, Breaks breaks, const CodingRule& rule, bool ordered,
                        Encoder& encoder) {
  std::size_t most = 1;  // Distinct values that are taken as they are.
  if (rule.method == Method::symbols) most = signal.values.size();
  if (rule.method == Method::automatic) most = most_symbols(encoder.method);
  std::optional<CodedSignal> coded = fit_states(signal, most, encoder);
  return coded ? std::move(*coded) : fit_bins(signal, breaks, rule, ordered, encoder);
}

CodedSignal fit_counter(const Signal& counter, Breaks breaks, const CodingRule& rule, Encoder& encoder) {
  encoder.counter = true;
  const Signal rates = encoder.measure(counter, breaks);
  CodedSignal coded = is_clock(counter, rates) ? set_aside(Unusable::steady_change)
                                               : fit_numbers(rates, breaks, rule, true, encoder);
  encoder.counter = true;  // A new method has started it afresh.
  return coded;
}

}  // namespace

CodedSignal Encoder::fit(const Signal& signal, Breaks breaks, const CodingRule& rule, bool ordered) {
  const Kinds kinds = count_kinds(signal);
  if (2 * kinds.present < signal.values.size()) return set_aside(Unusable::mostly_missing);
  if (kinds.is_mostly_text()) return fit_texts(signal, kinds.texts, *this);

  const bool counts = ordered && rule.method == Method::automatic && is_counter(signal, breaks, counter);
  if (counts != counter) *this = {};
  return counts ? fit_counter(signal, breaks, rule, *this)
                : fit_numbers(signal, breaks, rule, ordered, *this);
}

Signal Encoder::measure(const Signal& signal, Breaks breaks) const {
  return counter ? rates_of(signal, breaks, sampling_period(levels_of(signal), breaks, period)) : signal;
}

std::vector<double> Encoder::quantities(const Signal& signal, Breaks breaks) const {
  const Signal measured = measure(signal, breaks);
  return is_differenced() ? changes_of(measured, breaks, period) : levels_of(measured);
}

Symbols Encoder::encode(const Signal& signal, Breaks breaks) const {
  const Signal measured = measure(signal, breaks);
  if (method != Method::symbols && method != Method::automatic)
    return bin(quantities(signal, breaks), measured, *this);
  Symbols symbols;
  for (const Value value : measured.values) {
    const auto found = std::ranges::lower_bound(states, value.sort_key(), {}, &Value::sort_key);
    symbols.push_back(found != states.end() && *found == value ? static_cast<Symbol>(found - states.begin())
                                                               : kAbsent);
  }
  return symbols;
}

}  // namespace shoal
