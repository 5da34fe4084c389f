#include "stream/watch/cohort.h"

#include <algorithm>
#include <array>

#include "estimators/watch/partition.h"

namespace shoal::watch {
namespace {

constexpr float kRowsToJudge = 400;
constexpr std::size_t kMostColumnsOfText = 4;

// What a failed sensor weighs against other suspects, in standard deviations.
constexpr double kSensorFaultWeight = 12;
constexpr double kBitsPerDeviation = 3;  // The same for the evidence of a table.

}  // namespace

Cohort::Cohort(std::span<const Arrival> arrivals, const std::vector<bool>& follows_on)
    : rows_(follows_on.size()) {
  std::vector<Column> columns;
  std::vector<Series> series;
  for (const Arrival& arrival : arrivals) {
    const bool is_text = arrival.kind == Kind::text;
    const auto index = static_cast<std::uint32_t>(members_.size());
    Sensor& sensor =
        members_
            .emplace_back(Member{.slot = arrival.slot,
                                 .sensor = {arrival.kind, is_text ? arrival.first_rows.texts : States()}})
            .sensor;
    const std::size_t count =
        is_text ? std::clamp<std::size_t>(sensor.states().size(), 2, kMostColumnsOfText + 1) - 1 : 1;
    const std::size_t first = columns.size();
    for (std::size_t state = 0; state < count; ++state)
      columns.push_back({.member = index, .state = static_cast<std::uint8_t>(state)});
    series.resize(columns.size());

    const std::vector<Value>& values = arrival.first_rows.values;
    bool has_appeared = false;
    for (std::size_t row = 0; row < follows_on.size(); ++row) {
      const Value value = row < values.size() ? values[row] : Value();
      has_appeared = has_appeared || !value.is_missing();
      if (has_appeared)
        sensor.read(value, {}, {.follows_on = follows_on[row], .judging = false, .learning = true});
      sensor.count_state();
      for (std::size_t c = first; c < columns.size(); ++c) series[c].push_back(reading_of(columns[c]));
    }
  }

  for (const std::vector<std::size_t>& chosen : partition_into_panels(series)) {
    std::vector<Series> first_rows;
    std::vector<Column>& placed = columns_.emplace_back();
    for (const std::size_t c : chosen) {
      if (columns[c].state == 0) {
        members_[columns[c].member].panel = static_cast<std::uint32_t>(panels_.size());
        members_[columns[c].member].column = static_cast<std::uint32_t>(placed.size());
      }
      placed.push_back(columns[c]);
      first_rows.push_back(std::move(series[c]));
    }
    panels_.emplace_back(first_rows, follows_on);
  }
}

Reading Cohort::reading_of(Column column) const {
  const Sensor& sensor = members_[column.member].sensor;
  if (sensor.kind() != Kind::text) return {.level = sensor.level(), .symbol = sensor.symbol()};
  if (!sensor.state()) return {};
  return {.level = sensor.state() == column.state ? 1.0 : 0.0,
          .symbol = column.state == 0 ? sensor.symbol() : kNoSymbol};
}

void Cohort::observe(std::span<const Field* const> fields, Sensor::Mode mode) {
  is_ready_ = is_ready_ || rows_ >= kRowsToJudge;
  ++rows_;
  mode.judging = mode.judging && is_ready_;
  mode.learning = mode.learning || !is_ready_;
  sensor_faults_ = 0;
  for (Member& member : members_) {
    const Field* field = fields[member.slot];
    member.sensor.read(field != nullptr ? field->value : Value(), field != nullptr ? field->text : "", mode);
    if (member.sensor.fault()) ++sensor_faults_;
  }
  std::array<Reading, kWidestPanel> row;
  for (std::size_t p = 0; p < panels_.size(); ++p) {
    std::ranges::transform(columns_[p], row.begin(), [&](Column column) { return reading_of(column); });
    panels_[p].observe(std::span(row).first(columns_[p].size()), mode.follows_on);
  }
}

void Cohort::learn(Trust trust) {
  for (Panel& panel : panels_) panel.learn(trust);
  for (Member& member : members_) {
    if (!member.sensor.fault()) member.sensor.count_state();
  }
}

void Cohort::end_learning() {
  for (Panel& panel : panels_) panel.refit_all();
  is_ready_ = true;
}

void Cohort::restart(std::size_t index, bool accept_new_states) {
  Member& member = members_[index];
  panels_[member.panel].restart(member.column);
  if (accept_new_states) member.sensor.accept_new_states();
}

void Cohort::add_surprises(JointSurprise& joint) const {
  for (const Panel& panel : panels_) {
    for (std::size_t column = 0; column < panel.width(); ++column) joint.add(panel.surprise(column).bits());
  }
  for (std::uint32_t fault = 0; fault < sensor_faults_; ++fault) joint.add(kSensorFaultBits);
}

void Cohort::explain(const Roster& roster, double least_bits, std::vector<Finding>& findings) {
  for (const Member& member : members_) {
    if (member.sensor.fault()) findings.push_back(sensor_finding(roster, member));
  }
  for (std::size_t p = 0; p < panels_.size(); ++p) {
    std::vector<Blame> blames;
    for (std::size_t c = 0; c < columns_[p].size(); ++c) {
      if (panels_[p].surprise(c).bits() < least_bits || !panels_[p].linear().is_present(c) ||
          members_[columns_[p][c].member].sensor.fault())
        continue;
      if (blames.empty()) blames = panels_[p].assign_blame();
      findings.push_back(model_finding(roster, p, c, blames[c]));
    }
  }
}

Finding Cohort::sensor_finding(const Roster& roster, const Member& member) const {
  const Sensor& sensor = member.sensor;
  const LinearTies& linear = panels_[member.panel].linear();
  Finding finding{.suspect = {.variable = roster.name(member.slot),
                              .reason = *sensor.fault(),
                              .bits = kSensorFaultBits,
                              .is_rate = sensor.kind() == Kind::counter && sensor.fault() == Reason::stuck},
                  .weight = kSensorFaultWeight,
                  .fresh_bits = kSensorFaultBits,
                  .age = sensor.fault_age()};
  Suspect& suspect = finding.suspect;
  if (const Field* field = roster.field(member.slot)) suspect.observed = shown(field->value, field->text);
  if (suspect.is_rate) suspect.observed = sensor.last_level();
  if (sensor.kind() == Kind::text || suspect.reason == Reason::new_state) {
    if (sensor.states().size() > 0)
      suspect.expected = sensor.states().shown(sensor.states().commonest_first().front());
  } else if (sensor.kind() == Kind::number || suspect.is_rate) {
    suspect.expected = linear.in_own_units(member.column, linear.mean(member.column));
  }
  if (suspect.reason == Reason::new_state && sensor.kind() != Kind::text) {
    suspect.observed = sensor.level();
    suspect.is_rate = sensor.kind() == Kind::counter;
    const double usual = std::get<double>(suspect.expected);
    if (usual != 0) finding.weight *= std::clamp(std::abs(sensor.level() / usual - 1), 0.5, 1e6);
  }
  return finding;
}

Finding Cohort::model_finding(const Roster& roster, std::size_t panel, std::size_t column,
                              const Blame& blame) const {
  const Member& member = members_[columns_[panel][column].member];
  const Sensor& sensor = member.sensor;
  const Surprise& surprise = panels_[panel].surprise(column);
  const SymbolTies& symbols = panels_[panel].symbols();
  Finding finding{.suspect = {.variable = roster.name(member.slot),
                              .bits = surprise.bits(),
                              .observed = sensor.level(),
                              .expected = blame.expected,
                              .is_rate = sensor.kind() == Kind::counter},
                  .weight = blame.weight,
                  .fresh_bits = surprise.fresh_bits()};
  Suspect& suspect = finding.suspect;
  std::vector<std::size_t> given = blame.given;
  if (const double weight = surprise.table_evidence() / kBitsPerDeviation; weight > finding.weight) {
    finding.weight = weight;
    suspect.expected = sensor.states().shown(symbols.expected(column));
    given = symbols.parents(column);
  } else if (sensor.kind() == Kind::text) {
    suspect.expected =
        blame.expected > 0.5 ? sensor.states().shown(columns_[panel][column].state) : SuspectValue();
  }
  if (sensor.kind() == Kind::text) suspect.observed = sensor.states().shown(*sensor.state());
  for (const std::size_t other : given) {
    const std::string& name = roster.name(members_[columns_[panel][other].member].slot);
    if (name != suspect.variable && std::ranges::count(suspect.given, name) == 0)
      suspect.given.push_back(name);
  }
  return finding;
}

std::optional<std::size_t> Cohort::find(std::size_t slot) const {
  const auto found = std::ranges::lower_bound(members_, slot, {}, &Member::slot);
  if (found == members_.end() || found->slot != slot) return std::nullopt;
  return found - members_.begin();
}

Profile Cohort::profile(std::size_t index) const {
  const Member& member = members_[index];
  const LinearTies& linear = panels_[member.panel].linear();
  Profile profile{.moments = std::nullopt,
                  .states = member.sensor.states(),
                  .independent_rows = linear.independent_rows(member.column)};
  if (member.sensor.kind() != Kind::text) {
    profile.moments = {.mean = linear.in_own_units(member.column, linear.mean(member.column)),
                       .deviation = linear.spread_in_own_units(member.column)};
  }
  return profile;
}

void Cohort::inherit(std::size_t index, const Cohort& earlier, std::size_t earlier_member) {
  Member& member = members_[index];
  const Member& ancestor = earlier.members_[earlier_member];
  if (member.sensor.kind() != ancestor.sensor.kind()) return;
  member.sensor.inherit(ancestor.sensor);
  panels_[member.panel].adopt(member.column, earlier.panels_[ancestor.panel].surprise(ancestor.column));
}

std::size_t Cohort::bytes() const {
  std::size_t total = sizeof(Cohort);
  for (const Member& member : members_) total += sizeof(Member) + member.sensor.states().bytes();
  for (const Panel& panel : panels_) total += panel.bytes() + panel.width() * sizeof(Column);
  return total;
}

}  // namespace shoal::watch
