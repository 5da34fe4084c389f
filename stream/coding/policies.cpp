#include "stream/coding/policies.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "stream/coding/counter.h"
#include "stream/coding/missing.h"
#include "stream/record/field_names.h"

namespace shoal {
namespace {

bool is_asked_for(std::string_view name, const Settings& settings) {
  return settings.coding.variables.contains(name) || std::ranges::count(settings.input.include, name) > 0;
}

// Against freezing along with others. Choosing a method takes the values as they are.
bool is_guarded(std::string_view name, const Settings& settings) {
  return settings.analysis.ordered && settings.coding.rule_for(name).method == Method::automatic;
}

bool has_a_level(std::optional<Unusable> why) {
  return !why || why == Unusable::constant || why == Unusable::mostly_missing ||
         why == Unusable::too_many_gaps;
}

std::vector<std::vector<Row>> find_shared_freezes(std::span<const UncodedVariable> variables,
                                                  std::size_t size, const Settings& settings) {
  std::vector<std::vector<Row>> frozen(variables.size());
  for (std::size_t i = 0; i < variables.size(); ++i) {
    const auto& [name, signal, coding] = variables[i];
    if (!is_guarded(name, settings)) continue;
    frozen[i] = frozen_rows(signal);
    // Counters that rest together say that their machines do.
    if (!frozen[i].empty() && (is_counter(signal, coding->counter) || unusable_by_name(name, settings)))
      frozen[i].clear();
  }
  keep_shared(frozen, size);
  return frozen;
}

CodedSignal code_variable(const UncodedVariable& variable, std::span<const Row> frozen,
                          const Settings& settings) {
  if (const auto why = unusable_by_name(variable.name, settings)) return {.symbols = {}, .unusable = why};
  std::optional<Signal> thawed;
  if (!frozen.empty()) thawed = variable.signal;
  for (const Row row : frozen) thawed->values[row] = Value();
  Encoder& coding = *variable.coding;
  CodedSignal coded = code_signal(thawed ? *thawed : variable.signal, settings.coding.rule_for(variable.name),
                                  settings.analysis.ordered, coding);
  coded.frozen_rows = frozen.size();
  const auto is_past_limit = [&](Symbol symbol) {
    return symbol != kAbsent && symbol >= settings.limits.symbols;
  };
  if (coding.counter && hints_at_time(variable.name) && !is_asked_for(variable.name, settings)) {
    coded.unusable = Unusable::time;
  } else if (coded.symbols.size() > settings.limits.symbols &&
             std::ranges::any_of(coded.symbols, is_past_limit)) {
    coded.unusable = Unusable::too_many_symbols;
  }
  if (coded.unusable) coded.symbols.clear();
  return coded;
}

Levels levels_for_tracking(std::string name, const Signal& signal) {
  const std::vector<Value>& values = signal.values;
  const bool is_text =
      std::ranges::count_if(values, &Value::is_text) > std::ranges::count_if(values, &Value::is_number);
  Levels levels{std::move(name), levels_of(signal), is_text};
  for (std::size_t row = 0; is_text && row < values.size(); ++row) {
    if (values[row].is_text()) levels.values[row] = static_cast<std::uint32_t>(values[row].sort_key());
  }
  return levels;
}

}  // namespace

std::optional<Unusable> unusable_by_name(std::string_view name, const Settings& settings) {
  if (!name.empty() && name == settings.input.run_column) return Unusable::run_column;
  if (is_asked_for(name, settings)) return std::nullopt;
  if (!settings.input.time.empty() && is_time_name(name)) return Unusable::time;
  return is_id_name(name) ? std::optional(Unusable::identifier) : std::nullopt;
}

CodedWindow code_window(std::uint64_t first, std::size_t size, std::span<const Row> breaks,
                        std::span<UncodedVariable> variables, const Settings& settings) {
  const std::vector<std::vector<Row>> frozen = find_shared_freezes(variables, size, settings);
  std::vector<CodedVariable> coded;
  coded.reserve(variables.size());
  std::vector<Levels> levels;
  for (std::size_t i = 0; i < variables.size(); ++i) {
    UncodedVariable& variable = variables[i];
    const bool was_counter = variable.coding->counter;
    CodedSignal signal = code_variable(variable, frozen[i], settings);
    // Levels and rates cannot be compared. After a window with neither, tracking starts afresh.
    const bool same_meaning = first == 0 || was_counter == variable.coding->counter;
    if ((settings.window.size || settings.window.plotted) && same_meaning && has_a_level(signal.unusable))
      levels.push_back(levels_for_tracking(std::string(variable.name),
                                           signal.measured ? *signal.measured : variable.signal));
    signal.measured.reset();
    variable.signal = {};
    coded.push_back({std::string(variable.name), *variable.coding, std::move(signal)});
  }
  CodedWindow window = assemble_window(first, size, breaks, std::move(coded));
  window.levels = std::move(levels);
  find_named_groups(settings.known_groups, window);
  return window;
}

}  // namespace shoal
