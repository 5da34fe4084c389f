#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "stream/record/record.h"
#include "stream/watch/incident.h"

namespace shoal::watch {

inline constexpr std::size_t kMostTexts = 64;

// The values that a signal has taken, in the order first seen, for as long as they are few.
class States {
 public:
  // The value's number, which it is given if it is new. Empty from the first time that there are over `most`.
  std::optional<std::uint8_t> enter(Value value, std::string_view text, std::size_t most);
  // A state is familiar once it has been seen in a healthy row, or in several incidents.
  bool is_familiar(Value value) const {
    return std::ranges::any_of(states_,
                               [&](const State& state) { return state.value == value && state.rows > 0; });
  }
  void count(std::size_t state) { ++states_[state].rows; }
  void end_incident();
  // Takes over what an earlier model of the signal knew.
  void inherit(const States& earlier, std::size_t most);

  bool overflowed() const { return overflowed_; }
  std::size_t size() const { return states_.size(); }
  std::size_t familiar() const;
  std::size_t commonest() const;
  bool contains(Value value) const { return std::ranges::count(states_, value, &State::value) > 0; }
  // Of the rows counted; 0 for a value never seen.
  double share_of(Value value) const;
  Value value(std::size_t state) const { return states_[state].value; }
  // Nothing for a state that it does not have.
  SuspectValue shown(std::size_t state) const;
  std::size_t bytes() const;

  bool operator==(const States&) const = default;
  template <class Archive>
  void serialize(Archive& archive) {
    archive(states_, overflowed_);
  }

 private:
  struct State {
    Value value;
    std::string text;
    std::uint64_t rows = 0;
    std::uint8_t incidents = 0;  // That it was known in, while unfamiliar.

    bool operator==(const State&) const = default;
    template <class Archive>
    void serialize(Archive& archive) {
      archive(value, text, rows, incidents);
    }
  };

  std::vector<State> states_;
  bool overflowed_ = false;
};

// A number as itself, and a text by its spelling if that is known.
SuspectValue shown(Value value, std::string_view text);

}  // namespace shoal::watch
