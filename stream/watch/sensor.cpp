#include "stream/watch/sensor.h"

#include <algorithm>
#include <utility>

#include "stream/coding/missing.h"

namespace shoal::watch {
namespace {

// Rows allowed to a sensor that has never done so before.
constexpr std::uint64_t kAbsenceGrace = 4;
constexpr float kRepeatGrace = 12;
constexpr std::uint64_t kFewestChanges = 50;  // Before the lengths of its repeats are known.
constexpr std::uint64_t kSettledRows = 100;   // Without a new state, before one is news.

}  // namespace

void Sensor::read(Value value, std::string_view text, Mode mode) {
  const bool was_fault = fault_.has_value();
  fault_.reset();
  reading_ = Value();
  state_.reset();
  if (value.is_missing()) {
    total_ = Value();
    absence_.extend();
    if (mode.judging && absence_.is_overdue(kAbsenceGrace)) fault_ = Reason::missing;
    return;
  }
  absence_.end(mode.learning, was_fault);
  if (is_error(value)) {
    total_ = Value();
    errors_.extend();
    if (mode.judging && errors_.is_overdue(0)) fault_ = Reason::error_code;
    return;
  }
  errors_.end(mode.learning, was_fault);

  if (kind_ == Kind::counter) value = rate_of(value, mode.follows_on);
  if (value.is_missing()) return;
  if (value == last_) {
    (value.as_number() <= lowest_ ? rest_ : repeats_).extend();
    const auto grace = std::uint64_t(kRepeatGrace);
    if (mode.judging && changes_ >= kFewestChanges &&
        (rest_.is_overdue(grace) || repeats_.is_overdue(grace))) {
      fault_ = Reason::stuck;
      return;
    }
  } else {
    // To rest is a habit, and is learnt in full.
    rest_.end(mode.learning, false);
    repeats_.end(mode.learning, was_fault);
    ++changes_;
    last_ = value;
    lowest_ = std::min(lowest_, value.as_number());
    highest_ = std::max(highest_, value.as_number());
  }
  reading_ = value;
  if (!states_.overflowed()) note_state(value, text, mode);
}

// A number such as 9999 is a true reading if the signal has been anywhere near it.
bool Sensor::is_error(Value value) const {
  if (kind_ == Kind::text) return false;
  if (value.is_text()) return true;
  const double level = value.as_number();
  if (std::abs(level) < 999 || !is_error_code(level)) return false;
  if (kind_ == Kind::counter) return !(std::abs(level - total_.as_number()) <= 2 * highest_);
  const double margin = highest_ - lowest_;
  return level < lowest_ - margin || level > highest_ + margin;
}

Value Sensor::rate_of(Value total, bool follows_on) {
  const double before = std::exchange(total_, total).as_number();
  const bool was_reset = total.as_number() < before / 2;
  return follows_on && !was_reset ? Value::number(total.as_number() - before) : Value();
}

std::size_t Sensor::most_states() const { return kind_ == Kind::text ? kMostTexts : kMostSymbols; }

// A number with three values or more is a quantity, and a fourth is judged by its distance.
void Sensor::note_state(Value value, std::string_view text, Mode mode) {
  if (!states_.is_familiar(value)) {
    const bool is_news = mode.judging && rows_since_new_state_ >= kSettledRows &&
                         (kind_ == Kind::text || states_.familiar() <= 2);
    if (is_news) fault_ = Reason::new_state;
    if (is_news && states_.size() == most_states()) return;
    if (!is_news) rows_since_new_state_ = 0;
  } else {
    ++rows_since_new_state_;
  }
  if (const auto state = states_.enter(value, text, most_states()))
    state_ = static_cast<std::uint8_t>(*state);
}

std::uint64_t Sensor::fault_age() const {
  if (fault_ == Reason::missing) return absence_.rows() - 1;
  if (fault_ == Reason::error_code) return errors_.rows() - 1;
  return fault_ == Reason::stuck ? std::max(rest_.rows(), repeats_.rows()) : 0;
}

void Sensor::inherit(const Sensor& earlier) {
  absence_.inherit(earlier.absence_);
  errors_.inherit(earlier.errors_);
  repeats_.inherit(earlier.repeats_);
  rest_.inherit(earlier.rest_);
  states_.inherit(earlier.states_, most_states());
}

}  // namespace shoal::watch
