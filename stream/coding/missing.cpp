#include "stream/coding/missing.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>

#include "stream/coding/freezes.h"
#include "stream/coding/signal.h"
#include "stream/coding/unusable.h"

namespace shoal {
namespace {

constexpr double kFarOut = 3;  // Times the range of the other values.

// A few numbers among texts are states like the others. Many are left over from before a change of type.
void drop_numbers_among_texts(Signal& signal) {
  std::vector<Value> numbers;
  std::ranges::copy_if(signal.values, std::back_inserter(numbers), &Value::is_number);
  if (!rank_values(numbers, kFewStates)) std::ranges::replace_if(signal.values, &Value::is_number, Value());
}

// Choosing a signal's method takes its values as they are.
void drop_shared_freezes(Window& window, const CodingOptions& options) {
  std::vector<Signal*> guarded;
  for (Signal& signal : window.signals) {
    if (options.rules.rule_for(signal.name).method == Method::automatic &&
        !unusable_by_name(signal.name, options))
      guarded.push_back(&signal);
  }
  const std::vector<std::vector<Row>> frozen = find_shared_freezes(guarded, window.breaks);
  for (std::size_t i = 0; i < guarded.size(); ++i) {
    for (const Row row : frozen[i]) guarded[i]->values[row] = Value();
    guarded[i]->frozen_rows = frozen[i].size();
  }
}

}  // namespace

bool is_error_code(double level) {
  constexpr std::array kCodes{-999.0,   -999.25, -999.9, -9999.0, -9999.9, -99999.0, -32768.0,
                              -32767.0, 999.9,   9999.0, 9999.9,  99999.0, 32767.0,  65535.0};
  return std::abs(level) >= 999 && (std::abs(level) > 1e30 || std::ranges::count(kCodes, level) > 0);
}

void drop_stand_ins(Signal& signal, Method method) {
  const Kinds kinds = count_kinds(signal);
  if (kinds.is_mostly_text()) return drop_numbers_among_texts(signal);
  const auto is_coded = [](Value value) { return is_error_code(value.as_number()); };
  if (method == Method::symbols || (kinds.texts == 0 && std::ranges::none_of(signal.values, is_coded)))
    return;

  const std::pair<double, double> range = range_of(signal, is_error_code);
  const double margin = kFarOut * (range.second - range.first);
  const auto stands_in = [&](Value value) {
    const double level = value.as_number();
    const bool far_out = margin > 0 && (level < range.first - margin || level > range.second + margin);
    return value.is_text() || (far_out && is_error_code(level));
  };
  signal.stand_ins = std::ranges::count_if(signal.values, stands_in);
  std::ranges::replace_if(signal.values, stands_in, Value());
  if (signal.earlier && stands_in(*signal.earlier)) signal.earlier = Value();
}

void mark_missing(Window& window, const CodingOptions& options) {
  if (options.ordered) drop_shared_freezes(window, options);
  for (Signal& signal : window.signals) drop_stand_ins(signal, options.rules.rule_for(signal.name).method);
}

}  // namespace shoal
