#include "stream/coding/matrix_signals.h"

#include <oneapi/tbb/parallel_for.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "stream/coding/policies.h"

namespace shoal {
namespace {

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

CodedSignal code_afresh(const Signal& signal, CodingRule rule, const Settings& settings, Encoder& coding);

// Codes the values that are there, as if they followed each other.
CodedSignal code_sparse(const Signal& signal, const CodingRule& rule, const Settings& settings,
                        Encoder& coding) {
  Signal dense{.values = {}, .earlier = Value(), .breaks = {}};
  std::vector<Row> rows;
  for (Row row = 0; row < signal.values.size(); ++row) {
    if (signal.values[row].is_missing()) continue;
    rows.push_back(row);
    dense.values.push_back(signal.values[row]);
  }
  if (rows.empty()) return {.symbols = {}, .unusable = Unusable::mostly_missing};
  std::vector<Row> breaks;
  for (const Row row : signal.breaks) {
    const auto after = static_cast<Row>(std::ranges::lower_bound(rows, row) - rows.begin());
    if (after < rows.size() && (breaks.empty() || breaks.back() != after)) breaks.push_back(after);
  }
  dense.breaks = breaks;
  CodedSignal coded = code_afresh(dense, rule, settings, coding);
  Symbols spread(signal.values.size(), kAbsent);
  for (std::size_t i = 0; i < coded.symbols.size(); ++i) spread[rows[i]] = coded.symbols[i];
  coded.symbols = std::move(spread);
  return coded;
}

CodedSignal code_afresh(const Signal& signal, CodingRule rule, const Settings& settings, Encoder& coding) {
  coding = {};
  CodedSignal coded = code_signal(signal, rule, settings.analysis.ordered, coding);
  if (coded.unusable == Unusable::mostly_missing) return code_sparse(signal, rule, settings, coding);
  const bool differenced = coding.method == Method::change || coding.method == Method::trend;
  if (coded.unusable && !(differenced && rule.method != Method::automatic)) {
    if (coded.unusable != Unusable::constant) return coded;
    for (const Value value : signal.values) coded.symbols.push_back(value.is_missing() ? kAbsent : 0);
    coding = {.method = Method::symbols, .edges = {}};
    coded.unusable.reset();
  }
  if (!differenced || settings.network.changes == Changes::differences) return coded;
  rule.method = std::exchange(coding, {}).method;
  return code_signal(summed_returns(signal), rule, true, coding);
}

Symbol count_symbols(const Symbols& symbols) {
  std::vector<std::uint8_t> seen(bound_of(symbols) + 1);
  for (const Symbol symbol : symbols) seen[static_cast<Symbol>(symbol + 1)] = 1;
  return static_cast<Symbol>(std::count(seen.begin() + 1, seen.end(), 1));
}

}  // namespace

NetworkSignals::NetworkSignals(std::shared_ptr<const Window> shared, const Settings& settings)
    : window_(std::move(shared)), settings_(settings), breaks_(window_->breaks) {
  const Window& window = *window_;
  summary_.first = window.first;
  summary_.last = window.first + window.size - 1;
  summary_.rows = window.size;
  summary_.breaks = window.breaks.size();
  std::vector<CodedVariable> coded(window.variables.size());
  std::vector<Symbol> alphabets(coded.size());
  tbb::parallel_for(std::size_t{0}, coded.size(), [&](std::size_t i) {
    const auto& [name, signal] = window.variables[i];
    coded[i].name = name;
    if ((coded[i].signal.unusable = unusable_by_name(name, settings))) return;
    coded[i].signal = code_afresh(signal, settings.coding.rule_for(name), settings, coded[i].coding);
    alphabets[i] = count_symbols(coded[i].signal.symbols);
  });
  for (std::size_t i = 0; i < coded.size(); ++i) {
    auto& [name, coding, signal] = coded[i];
    if (signal.unusable) {
      summary_.set_aside.push_back({std::move(name), *signal.unusable});
      continue;
    }
    summary_.variables.push_back({std::move(name), std::move(coding), alphabets[i], signal.stray_texts});
    signals_.push_back(&window.variables[i].signal);
    symbols_.push_back(std::move(signal.symbols));
  }
}

BinnableColumns NetworkSignals::binnable() const {
  const auto is_binned = [](const AnalysedVariable& variable) {
    return variable.coding.method == Method::quantile || variable.coding.method == Method::change;
  };
  BinnableColumns data;
  data.rows = summary_.rows;
  data.ordered = settings_.analysis.ordered;
  for (const AnalysedVariable& variable : summary_.variables) {
    const auto varying =
        is_binned(variable) ? BinnableColumns::Kind::binned : BinnableColumns::Kind::discrete;
    data.kinds.push_back(variable.symbols < 2 ? BinnableColumns::Kind::constant : varying);
  }
  data.symbols = [this, is_binned](Variable place, std::size_t bins) {
    const AnalysedVariable& variable = summary_.variables[place];
    if (bins == 0 || !is_binned(variable)) return symbols_[place];
    CodingRule rule = settings_.coding.rule_for(variable.name);
    rule.bins = bins;
    Encoder coding;
    CodedSignal coded = code_afresh(*signals_[place], rule, settings_, coding);
    return coded.unusable ? symbols_[place] : std::move(coded.symbols);
  };
  return data;
}

}  // namespace shoal
