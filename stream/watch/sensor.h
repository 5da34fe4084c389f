#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

#include "estimators/watch/reading.h"
#include "stream/record/record.h"
#include "stream/watch/incident.h"
#include "stream/watch/signal_kind.h"
#include "stream/watch/spell.h"
#include "stream/watch/states.h"

namespace shoal::watch {

// Turns one field's values into readings, and notices when the sensor itself fails: it goes missing, sticks,
// sends an error code or enters a state never seen.
class Sensor {
 public:
  Sensor() = default;
  Sensor(Kind kind, States states) : kind_(kind), states_(std::move(states)) {}

  struct Mode {
    bool follows_on;
    bool judging;  // Otherwise whatever happens is normal.
    bool learning;
  };
  void read(Value value, std::string_view text, Mode mode);
  // The last value was part of no incident.
  void count_state() {
    if (state_) states_.count(*state_);
  }
  void accept_new_states() { states_.make_all_familiar(); }
  void inherit(const Sensor& earlier);

  Kind kind() const { return kind_; }
  // Of a number or a counter's rate. NaN for text, and unless the sensor works.
  double level() const { return reading_.as_number(); }
  std::optional<std::size_t> state() const { return state_; }
  std::uint8_t symbol() const {
    return state_ && *state_ < kMostSymbols ? static_cast<std::uint8_t>(*state_) : kNoSymbol;
  }
  const States& states() const { return states_; }

  std::optional<Reason> fault() const { return fault_; }
  // How many rows before the last one the fault began.
  std::uint64_t fault_age() const;
  // Where it is stuck.
  double last_level() const { return last_.as_number(); }

  bool operator==(const Sensor&) const = default;
  template <class Archive>
  void serialize(Archive& archive) {
    archive(kind_, fault_, reading_, state_, total_, last_, lowest_, highest_, changes_,
            rows_since_new_state_, absence_, errors_, repeats_, rest_, states_);
  }

 private:
  bool is_error(Value value) const;
  Value rate_of(Value total, bool follows_on);
  void note_state(Value value, std::string_view text, Mode mode);
  std::size_t most_states() const;

  Kind kind_ = Kind::undecided;
  std::optional<Reason> fault_;
  Value reading_;
  std::optional<std::uint8_t> state_;
  Value total_;  // A counter's last value.
  Value last_;   // The last reading that was not missing.
  double lowest_ = HUGE_VAL;
  double highest_ = -HUGE_VAL;
  std::uint64_t changes_ = 0;
  std::uint64_t rows_since_new_state_ = 0;
  Spell absence_;
  Spell errors_;
  Spell repeats_;
  Spell rest_;  // Repeats of its lowest value, where it may simply be off.
  States states_;
};

}  // namespace shoal::watch
