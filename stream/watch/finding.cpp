#include "stream/watch/finding.h"

#include <algorithm>
#include <cmath>

namespace shoal::watch {
namespace {

// In deviations: a failed sensor comes before a faint fault, and after a gross one.
constexpr double kSensorFaultWeight = 12;
constexpr double kTableBitsPerDeviation = 3;

SuspectValue commonest_of(const States& states) {
  return states.size() == 0 ? SuspectValue() : states.shown(states.commonest());
}

// A switch is expected to be on or off, not at 0.03.
SuspectValue as_state(const Sensor& sensor, double expected) {
  const States& states = sensor.states();
  if (states.size() != 2 || !sensor.state()) return expected;
  const double other = states.value(*sensor.state() == 0 ? 1 : 0).as_number();
  return std::abs(expected - other) < std::abs(expected - sensor.level()) ? other : expected;
}

}  // namespace

Finding finding_of_fault(const Channel& channel, const Field* field) {
  const Sensor& sensor = channel.sensor;
  const Reason reason = sensor.fault().value();
  const bool has_value = reason == Reason::stuck || reason == Reason::new_state;
  Finding finding{.suspect = {.reason = reason,
                              .bits = kSensorFaultBits,
                              .is_rate = has_value && sensor.kind() == Kind::counter},
                  .weight = kSensorFaultWeight,
                  .fresh_bits = kSensorFaultBits,
                  .age = sensor.fault_age()};
  Suspect& suspect = finding.suspect;
  if (suspect.is_rate) {
    suspect.observed = sensor.last_level();
  } else if (field != nullptr) {
    suspect.observed = shown(field->value, field->text);
  }

  if (sensor.kind() == Kind::text) {
    suspect.expected = commonest_of(sensor.states());
  } else if (reason == Reason::new_state) {
    // A constant has no deviation, so its move is weighed against its level.
    const double usual = sensor.states().value(sensor.states().commonest()).as_number();
    suspect.expected = usual;
    if (usual != 0) finding.weight *= std::clamp(std::abs(sensor.level() / usual - 1), 0.5, 1e6);
  } else if (sensor.kind() == Kind::number || suspect.is_rate) {
    const LinearTies& linear = channel.panel.linear();
    suspect.expected = linear.in_own_units(channel.column, linear.features()[channel.column]);
  }
  return finding;
}

Finding finding_of_surprise(const Channel& channel, Blame& blame) {
  const Sensor& sensor = channel.sensor;
  const bool is_text = sensor.kind() == Kind::text;
  const Surprise& surprise = channel.panel.surprise(channel.column);
  Finding finding{
      .suspect = {.bits = surprise.bits(),
                  .observed = is_text ? sensor.states().shown(sensor.state().value()) : sensor.level(),
                  .is_rate = sensor.kind() == Kind::counter},
      .weight = blame.weight,
      .fresh_bits = surprise.fresh_bits()};

  const SymbolTies& symbols = channel.panel.symbols();
  const double table_weight = surprise.summed_table_evidence() / kTableBitsPerDeviation;
  if (symbols.evidence(channel.column) > 0 && table_weight > finding.weight) {
    finding.weight = table_weight;
    finding.suspect.expected = sensor.states().shown(symbols.expected(channel.column));
    blame.given = symbols.parents(channel.column);
  } else if (!is_text) {
    finding.suspect.expected = as_state(sensor, blame.expected);
  } else if (sensor.state() != channel.state) {
    finding.suspect.expected = sensor.states().shown(channel.state);
  }
  return finding;
}

}  // namespace shoal::watch
