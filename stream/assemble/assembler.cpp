#include "stream/assemble/assembler.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>

namespace shoal {
namespace {

constexpr Slot kUsualLateness = 10;
constexpr Slot kUsualHold = 100;
constexpr std::ptrdiff_t kMostFarSlots = 64;
constexpr Time kAbsurdJump = 20 * kYear;
constexpr Time kClockIsSet = 30 * kYear;  // A device that starts without a clock counts from 1970.

Slot slot_of(Time time, Time interval) { return time / interval - (time % interval < 0 ? 1 : 0); }

Slot lateness_in_slots(const AssemblyOptions& options) {
  return options.lateness ? -slot_of(-*options.lateness, options.interval) : kUsualLateness;
}

}  // namespace

void Assembler::Source::take(const Reading& reading) {
  if (last.exists()) {
    cadence.note(reading.time - last.time);
    has_repeated |= reading.value == last.value;
    has_returned |= reading.value == before_last;
  }
  before_last = std::exchange(last, reading).value;
}

// A sensor that keeps to a clock and misses its turn has dropped out. Holding it would make all that dropped
// out with it look like a group.
bool Assembler::Source::holds_at(Slot slot, const AssemblyOptions& options) const {
  if (!last.exists()) return false;
  const Time interval = options.interval;
  const Time age = slot * interval - last.time;
  if (age <= 0 || options.hold) return age <= options.hold.value_or(0);
  const bool reports_changes = has_returned && !has_repeated;
  if (cadence.is_regular() && !reports_changes) return age + interval <= cadence.step() + cadence.step() / 2;
  return age <= kUsualHold * interval;
}

Status Assembler::check_time(const Record& record, const AssemblyOptions& options) const {
  if (!record.time) return Refusal{Cause::unsupported, "input.interval needs a time"};
  const Time time = *record.time;
  const Time interval = options.interval;
  if (!is_plausible(time))
    return Refusal{Cause::absurd_time, "its time is centuries away; is input.time_unit right?"};
  if (!clock_.now()) return {};
  const Time now = *clock_.now() * interval;
  if (now > kClockIsSet && time - now > kAbsurdJump + EventClock::kLongJump * interval)
    return Refusal{Cause::absurd_time,
                   fmt::format("its time is {} years ahead of the others", (time - now) / kYear)};
  if (slot_of(time, interval) >= *clock_.now() - lateness_in_slots(options)) return {};
  return Refusal{Cause::late,
                 fmt::format("its time is at least {}s behind the others, and input.lateness is {}s",
                             in_seconds(now - time), in_seconds(lateness_in_slots(options) * interval))};
}

// Adds the new sources, unless one of them is refused.
Status Assembler::find_places(const Snapshot& fields, const Limits& limits,
                              std::vector<std::size_t>& places) {
  const std::size_t known = sources_.size();
  Status status;
  for (std::size_t guess = 0; const Field& field : fields) {
    if (guess >= sources_.size() || sources_[guess].name != field.name) {
      const auto found = places_.find(field.name);
      guess = found == places_.end() ? sources_.size() : found->second;
    }
    if (guess == sources_.size()) {
      if (field.name.size() > limits.name_bytes) status = name_too_long(field.name, limits);
      if (guess >= limits.variables) status = too_many_variables(limits);
      if (!status.ok()) break;
      places_.emplace(field.name, guess);
      sources_.push_back({std::string(field.name)});
    }
    places.push_back(guess++);
  }
  for (; !status.ok() && sources_.size() > known; sources_.pop_back()) places_.erase(sources_.back().name);
  return status;
}

Status Assembler::add(const Record& record, const AssemblyOptions& options, const Sink& sink) {
  std::vector<std::size_t> places;
  places.reserve(record.fields.size());
  Status status = check_time(record, options);
  if (status.ok()) status = find_places(record.fields, options.limits, places);
  if (!status.ok()) return status;

  const Slot slot = slot_of(*record.time, options.interval);
  const auto [opened, is_new] = open_.try_emplace(slot);
  std::vector<Reading>& readings = opened->second;
  readings.resize(sources_.size());
  for (std::size_t i = 0; i < places.size(); ++i) {
    Reading& reading = readings[places[i]];
    if (reading.time <= *record.time) reading = {*record.time, record.fields[i].value};
    texts_.note(record.fields[i]);
  }
  clock_.witness(slot);
  if (!clock_.now()) return {};
  if (is_new) abandon_far_slots(options);
  while (open_.begin()->first < *clock_.now() - lateness_in_slots(options)) close_first(options, sink);
  return {};
}

// A source whose clock runs far ahead would otherwise open intervals without end.
void Assembler::abandon_far_slots(const AssemblyOptions& options) {
  const auto far = open_.upper_bound(*clock_.now() + lateness_in_slots(options) + EventClock::kLongJump);
  if (std::distance(far, open_.end()) <= kMostFarSlots) return;
  auto farthest = std::prev(open_.end());
  while (clock_.is_witness(farthest->first)) --farthest;
  open_.erase(farthest);
  ++abandoned_;
}

void Assembler::finish(const AssemblyOptions& options, const Sink& sink) {
  while (!open_.empty()) close_first(options, sink);
}

void Assembler::close_first(const AssemblyOptions& options, const Sink& sink) {
  const auto closed = open_.extract(open_.begin());
  const Slot slot = closed.key();
  const Slot step = slot - last_slot_.value_or(slot - 1);
  bool follows_on = step == 1;
  if (options.hold && (step - 1) * options.interval <= *options.hold) {
    for (Slot silent = slot - step + 1; silent < slot; ++silent) emit(silent, true, options, sink);
    follows_on = true;
  } else if (!options.hold) {
    follows_on |= pace_.is_regular() && pace_.fits(step);
    pace_.note(step);
  }
  last_slot_ = slot;
  for (std::size_t place = 0; const Reading& reading : closed.mapped()) {
    if (reading.exists()) sources_[place].take(reading);
    ++place;
  }
  emit(slot, follows_on, options, sink);
  if (options.forget_after) retire_absent(*options.forget_after);
}

void Assembler::emit(Slot slot, bool follows_on, const AssemblyOptions& options, const Sink& sink) {
  Snapshot snapshot;
  snapshot.reserve(sources_.size());
  for (Source& source : sources_) {
    const bool holds = source.holds_at(slot, options);
    source.absent_rows = holds ? 0 : source.absent_rows + 1;
    if (holds) snapshot.push_back({source.name, source.last.value, texts_.use(source.last.value)});
  }
  sink(snapshot, slot * options.interval, follows_on);
}

// By then no window has the source either, so it frees its place under the limit in both.
void Assembler::retire_absent(std::uint64_t forget_after) {
  for (std::size_t place = sources_.size(); place-- > 0;) {
    const auto is_awaited = [&](const auto& slot) {
      return place < slot.second.size() && slot.second[place].exists();
    };
    if (sources_[place].absent_rows <= forget_after || std::ranges::any_of(open_, is_awaited)) continue;
    const auto offset = static_cast<std::ptrdiff_t>(place);
    places_.erase(sources_[place].name);
    sources_.erase(sources_.begin() + offset);
    for (auto& [name, other] : places_) other -= other > place ? 1 : 0;
    for (auto& [slot, readings] : open_) {
      if (place < readings.size()) readings.erase(readings.begin() + offset);
    }
  }
}

std::size_t Assembler::bytes() const {
  constexpr std::size_t kNodeBytes = 80;
  std::size_t total = texts_.bytes() + open_.size() * (kNodeBytes + sources_.size() * sizeof(Reading));
  for (const Source& source : sources_) total += sizeof(Source) + kNodeBytes + 2 * source.name.size();
  return total;
}

}  // namespace shoal
