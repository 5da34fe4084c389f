#include "stream/watch/states.h"

#include <algorithm>

namespace shoal::watch {

std::optional<std::uint8_t> States::enter(Value value, std::string_view text, std::size_t most) {
  if (overflowed_) return std::nullopt;
  const auto found = std::ranges::find(states_, value, &State::value);
  if (found != states_.end()) {
    if (value.is_text() && found->text.empty()) found->text = text;
    return static_cast<std::uint8_t>(found - states_.begin());
  }
  if (states_.size() >= most) {
    overflowed_ = true;
    states_ = std::vector<State>();
    return std::nullopt;
  }
  states_.push_back({.value = value, .text = std::string(value.is_text() ? text : "")});
  return static_cast<std::uint8_t>(states_.size() - 1);
}

void States::end_incident() {
  constexpr std::uint8_t kIncidentsToKnow = 3;
  for (State& state : states_) {
    if (state.rows == 0 && ++state.incidents == kIncidentsToKnow) state.rows = 1;
  }
}

void States::inherit(const States& earlier, std::size_t most) {
  for (const State& state : earlier.states_) {
    if (state.rows > 0 && size() < most) enter(state.value, state.text, most);
  }
  for (State& state : states_) state.rows = std::max<std::uint64_t>(state.rows, 1);
}

std::size_t States::familiar() const {
  return static_cast<std::size_t>(
      std::ranges::count_if(states_, [](const State& state) { return state.rows > 0; }));
}

std::size_t States::commonest() const {
  return static_cast<std::size_t>(std::ranges::max_element(states_, {}, &State::rows) - states_.begin());
}

double States::share_of(Value value) const {
  double total = 0;
  double own = 0;
  for (const State& state : states_) {
    total += static_cast<double>(state.rows);
    if (state.value == value) own = static_cast<double>(state.rows);
  }
  return own == 0 ? 0 : own / total;
}

SuspectValue States::shown(std::size_t state) const {
  if (state >= states_.size()) return {};
  return watch::shown(states_[state].value, states_[state].text);
}

std::size_t States::bytes() const {
  std::size_t total = 0;
  for (const State& state : states_) total += sizeof(State) + state.text.size();
  return total;
}

SuspectValue shown(Value value, std::string_view text) {
  if (value.is_number()) return value.as_number();
  if (value.is_text() && !text.empty()) return std::string(text);
  return {};
}

}  // namespace shoal::watch
