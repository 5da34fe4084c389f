#include "stream/coding/policies.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "stream/coding/missing.h"
#include "stream/record/field_names.h"

namespace shoal {
namespace {

constexpr std::size_t kFleetBins = 8;

CodedSignal code_by_rule(const Signal& signal, Breaks breaks, const CodingRule& rule,
                         const CodingOptions& options, Encoder& encoder) {
  if (const auto why = unusable_by_name(signal.name, options); why && !signal.recurs)
    return {.unusable = why};
  CodedSignal coded = encoder.fit(signal, breaks, rule, options.ordered);
  if (encoder.counter && hints_at_time(signal.name) && !is_asked_for(signal.name, options))
    return {.unusable = Unusable::time};
  if (coded.unusable || encoder.states.size() <= options.most_symbols) return coded;
  encoder.states = {};
  return {.unusable = Unusable::too_many_symbols};
}

// A signal whose differences are this one's returns. There is no return from 0.
Signal summed_returns(Signal signal) {
  double previous = signal.earlier.value_or(Value()).as_number();
  double sum = 1;
  if (!std::isnan(previous)) signal.earlier = Value::number(sum);
  for (Value& value : signal.values) {
    const double level = value.as_number();
    const double step =
        level == previous || std::isnan(previous) ? 0 : (level - previous) / std::abs(previous);
    previous = level;
    if (!value.is_number()) continue;
    if (std::isfinite(step)) sum += step;
    value = std::isfinite(step) ? Value::number(sum) : Value();
  }
  return signal;
}

// The values that are there, as if they followed each other, and the breaks among them.
std::pair<Signal, std::vector<Row>> without_gaps(const Signal& signal, Breaks breaks) {
  Signal dense{.name = signal.name, .earlier = Value()};
  std::vector<Row> dense_breaks;
  bool broken = false;
  for (Row row = 0; row < signal.values.size(); ++row) {
    broken = broken || std::ranges::binary_search(breaks, row);
    if (signal.values[row].is_missing()) continue;
    if (std::exchange(broken, false)) dense_breaks.push_back(static_cast<Row>(dense.values.size()));
    dense.values.push_back(signal.values[row]);
  }
  return {std::move(dense), std::move(dense_breaks)};
}

// One symbol for each value that is there, put back in its row.
Symbols spread_over(const Signal& signal, const Symbols& dense) {
  Symbols symbols;
  for (auto next = dense.begin(); const Value value : signal.values)
    symbols.push_back(value.is_missing() ? kAbsent : *next++);
  return symbols;
}

bool is_fraction(Value value) {
  return value.is_number() && value.as_number() != std::floor(value.as_number());
}

}  // namespace

CodedSignal code_for_report(const Signal& signal, Breaks breaks, const CodingOptions& options,
                            Encoder& encoder) {
  return code_by_rule(signal, breaks, options.rules.rule_for(signal.name), options, encoder);
}

CodedSignal code_for_matrix(const Signal& signal, Breaks breaks, const CodingOptions& options,
                            Changes changes, std::size_t bins, Encoder& encoder) {
  CodingRule rule = options.rules.rule_for(signal.name);
  if (bins > 0) rule.bins = bins;
  encoder = {};
  CodedSignal coded = code_by_rule(signal, breaks, rule, options, encoder);
  if (coded.unusable == Unusable::mostly_missing) {
    // Signals that freeze together leap together when they thaw, so their readings must not close ranks.
    if (signal.is_often_frozen()) return {.unusable = Unusable::frozen};
    const auto [dense, dense_breaks] = without_gaps(signal, breaks);
    if (!dense.values.empty()) coded = code_for_matrix(dense, dense_breaks, options, changes, bins, encoder);
    if (!coded.unusable) coded.symbols = spread_over(signal, coded.symbols);
    return coded;
  }
  if (coded.unusable == Unusable::constant) {
    encoder = {.method = Method::symbols};
    return {.symbols = spread_over(signal, Symbols(signal.values.size()))};
  }
  // Steady differences may still make returns that vary.
  const bool may_vary = !coded.unusable || rule.method != Method::automatic;
  if (changes == Changes::differences || !encoder.is_differenced() || !may_vary) return coded;
  rule.method = std::exchange(encoder, {}).method;
  return encoder.fit(summed_returns(signal), breaks, rule, true);
}

std::optional<Symbols> bin_attribute(Signal column, const CodingRule& rule, Encoder& encoder) {
  const bool is_measured = rule.method == Method::automatic ? std::ranges::any_of(column.values, is_fraction)
                                                            : rule.method == Method::quantile;
  if (!is_measured) return std::nullopt;
  drop_stand_ins(column, rule.method);
  CodedSignal coded = encoder.fit(column, {}, rule, false);
  return coded.unusable ? std::nullopt : std::optional(std::move(coded.symbols));
}

Symbols code_across_fleet(Signal pooled) {
  drop_stand_ins(pooled, Method::automatic);
  return Encoder().fit(pooled, {}, {.bins = kFleetBins}, false).symbols;
}

}  // namespace shoal
