#include <cmath>
#include <utility>
#include <variant>

#include "stream/report/json.h"
#include "stream/report/report.h"

namespace shoal {
namespace {

double in_tenths(double figure) { return std::round(10 * figure) / 10; }

Json value_json(const SuspectValue& value) {
  if (const auto* number = std::get_if<double>(&value)) return *number;
  const auto* text = std::get_if<std::string>(&value);
  return text == nullptr ? Json() : Json(*text);
}

Json suspect_json(const Suspect& suspect) {
  Json json = {{"variable", suspect.variable},
               {"reason", name_of(suspect.reason)},
               {"bits", in_tenths(suspect.bits)},
               {"observed", value_json(suspect.observed)},
               {"expected", value_json(suspect.expected)},
               {"given", suspect.given}};
  if (suspect.is_rate) json["rate"] = true;
  return json;
}

Json signal_json(const SignalShift& signal) {
  const auto moments_json = [](const std::optional<Moments>& moments) {
    return moments ? Json{{"mean", moments->mean}, {"deviation", moments->deviation}} : Json();
  };
  return {{"variable", signal.variable},
          {"before", moments_json(signal.before)},
          {"after", moments_json(signal.after)},
          {"divergence", signal.divergence}};
}

}  // namespace

Json watch_event_json(const WatchEvent& event, Json json) {
  const Incident& incident = event.incident;
  json["type"] = name_of(event.type);
  json["incident"] = incident.id;
  json["snapshot"] = event.raised.snapshot;
  json["time"] = time_json(event.raised.time);
  json["began"] = incident.began.snapshot;
  json["began_at"] = time_json(incident.began.time);
  if (event.type == WatchEvent::Type::closed) {
    json["ended"] = incident.ended->snapshot;
    json["ended_at"] = time_json(incident.ended->time);
  }
  json["variables"] = event.variables;
  json["message"] = event.message;
  json["group"] = nullptr;
  if (event.type != WatchEvent::Type::shifted) {
    json["severity"] = name_of(incident.severity);
    json["score"] = in_tenths(incident.peak_score);
    json["suspects"] = array_of(incident.suspects, suspect_json);
    return json;
  }
  json["measure"] = measure_of(EventType::shifted);
  json["before"] = event.before;
  json["after"] = event.after;
  json["signals"] = array_of(event.signals, signal_json);
  return json;
}

std::string to_json(const std::string& system, const WatchEvent& event) {
  const Moment& began = event.incident.began;
  const WindowSpan so_far{.first = began.snapshot,
                          .last = event.raised.snapshot,
                          .first_at = began.time,
                          .last_at = event.raised.time};
  return dump(watch_event_json(
      event, {{"schema", "shoal.event/1"}, {"system", system}, {"window", window_json(so_far)}}));
}

}  // namespace shoal
