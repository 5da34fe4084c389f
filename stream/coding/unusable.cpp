#include "stream/coding/unusable.h"

#include <algorithm>

#include "stream/record/field_names.h"

namespace shoal {
namespace {

struct Wording {
  std::string_view name;
  std::string_view explanation;
};

Wording wording_of(Unusable why) {
  switch (why) {
    case Unusable::constant:
      return {"constant", "does not vary in this window"};
    case Unusable::steady_change:
      return {"steady_change", "changes in the same way at nearly every step, like a clock or a row number"};
    case Unusable::identifier:
      return {"identifier", "is named as an id, or is text that hardly repeats, such as numbers with units"};
    case Unusable::mostly_missing:
      return {"mostly_missing",
              "has no value in more than half of the snapshots; single readings need input.interval"};
    case Unusable::too_many_gaps:
      return {"too_many_gaps", "has a value or a change in no more than a third of the analysed snapshots"};
    case Unusable::run_column:
      return {"run_column", "tells runs apart; if it is a signal, set input.run_column=null"};
    case Unusable::time:
      return {"time", "is a date or a time; if it is a signal, name it in coding.variables"};
    case Unusable::frozen:
      return {"frozen", "mostly repeats its last value, at the same moments as another signal"};
    case Unusable::too_many_symbols:
      return {"too_many_symbols", "has more distinct values than limits.symbols"};
  }
  return {};
}

}  // namespace

std::string_view name_of(Unusable why) { return wording_of(why).name; }
std::string_view explain(Unusable why) { return wording_of(why).explanation; }

bool is_asked_for(std::string_view name, const CodingOptions& options) {
  return options.rules.variables.contains(name) || std::ranges::count(options.included, name) > 0;
}

std::optional<Unusable> unusable_by_name(std::string_view name, const CodingOptions& options) {
  if (!name.empty() && name == options.run_column) return Unusable::run_column;
  if (is_asked_for(name, options)) return std::nullopt;
  if (options.time_names && is_time_name(name)) return Unusable::time;
  return is_id_name(name) ? std::optional(Unusable::identifier) : std::nullopt;
}

}  // namespace shoal
