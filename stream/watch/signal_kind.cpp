#include "stream/watch/signal_kind.h"

#include <algorithm>
#include <vector>

#include "stream/coding/counter.h"
#include "stream/coding/missing.h"
#include "stream/coding/signal.h"

namespace shoal::watch {
namespace {

constexpr std::size_t kFewestValues = 8;

bool hardly_repeats(std::vector<Value> texts) {
  std::ranges::sort(texts, {}, &Value::sort_key);
  const std::size_t repeats = std::ranges::unique(texts).size();
  return 2 * repeats < texts.size();
}

}  // namespace

Kind kind_of(std::span<const Value> values) {
  Signal numbers;
  std::vector<Value> texts;
  for (const Value value : values) {
    if (value.is_text()) texts.push_back(value);
    if (value.is_number() && !is_error_code(value.as_number())) numbers.values.push_back(value);
  }
  if (std::max(texts.size(), numbers.values.size()) < kFewestValues) return Kind::undecided;
  if (texts.size() > numbers.values.size()) {
    const bool dates = 2 * std::ranges::count_if(texts, &Value::is_date) > std::ssize(texts);
    return dates || hardly_repeats(texts) ? Kind::ignored : Kind::text;
  }
  if (!is_counter(numbers, {}, false)) return Kind::number;
  return is_clock(numbers, rates_of(numbers, {}, 1)) ? Kind::ignored : Kind::counter;
}

}  // namespace shoal::watch
