#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "stream/assemble/cadence.h"
#include "stream/assemble/event_clock.h"
#include "stream/assemble/options.h"
#include "stream/assemble/recent_texts.h"
#include "stream/record/record.h"

namespace shoal {

// Gathers one system's readings into a snapshot for each `input.interval`, by their own times. A plain value.
class Assembler {
 public:
  // Gets the snapshots in order of time, each with the start of its interval, and whether it follows on
  // from the one before.
  using Sink = std::function<void(const Snapshot&, Time time, bool follows_on)>;

  // A refused record changes nothing.
  Status add(const Record& record, const AssemblyOptions& options, const Sink& sink);
  // Hands over every interval that is still open.
  void finish(const AssemblyOptions& options, const Sink& sink);

  // Intervals far ahead of the clock that were given up since the last call.
  std::uint64_t take_abandoned() { return std::exchange(abandoned_, 0); }
  std::size_t bytes() const;

  bool operator==(const Assembler&) const = default;
  template <class Archive>
  void serialize(Archive& archive) {
    archive(sources_, places_, open_, clock_, last_slot_, pace_, abandoned_, texts_);
  }

 private:
  friend struct Format1;

  struct Reading {
    static constexpr Time kNever = INT64_MIN;
    Time time = kNever;
    Value value;

    bool exists() const { return time != kNever; }
    bool operator==(const Reading&) const = default;
    template <class Archive>
    void serialize(Archive& archive) {
      archive(time, value);
    }
  };

  struct Source {
    std::string name;
    Reading last{};
    Value before_last{};
    Cadence cadence{};
    bool has_repeated = false;  // Then it reports more than changes.
    bool has_returned = false;  // To the value before its last, as a state does.
    std::uint64_t absent_rows = 0;

    void take(const Reading& reading);
    bool holds_at(Slot slot, const AssemblyOptions& options) const;

    bool operator==(const Source&) const = default;
    template <class Archive>
    void serialize(Archive& archive) {
      archive(name, last, before_last, cadence, has_repeated, has_returned, absent_rows);
    }
  };

  Status check_time(const Record& record, const AssemblyOptions& options) const;
  Status find_places(const Snapshot& fields, const Limits& limits, std::vector<std::size_t>& places);
  void abandon_far_slots(const AssemblyOptions& options);
  void close_first(const AssemblyOptions& options, const Sink& sink);
  void emit(Slot slot, bool follows_on, const AssemblyOptions& options, const Sink& sink);
  void retire_absent(std::uint64_t forget_after);

  std::vector<Source> sources_;
  std::map<std::string, std::size_t, std::less<>> places_;  // In `sources_`.
  std::map<Slot, std::vector<Reading>> open_;               // Each source's latest reading, by its place.
  EventClock clock_;
  std::optional<Slot> last_slot_;  // That was closed.
  Cadence pace_;                   // Of the slots that have readings.
  std::uint64_t abandoned_ = 0;
  RecentTexts texts_;
};

}  // namespace shoal
