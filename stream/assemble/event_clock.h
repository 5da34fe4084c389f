#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <optional>

namespace shoal {

// Counts intervals from 1970.
using Slot = std::int64_t;

// How far a system's readings have come. No single reading moves it: the last three new slots must all lie
// ahead, and for a long jump the last sixteen. So a wrong clock among right ones makes nothing late.
class EventClock {
 public:
  static constexpr Slot kLongJump = 60;

  void witness(Slot slot) {
    if ((now_ && slot <= *now_) || is_witness(slot)) return;
    witnesses_.push_back(slot);
    if (witnesses_.size() > kManyWitnesses) witnesses_.pop_front();
    if (witnesses_.size() < kFewWitnesses) return;
    Slot agreed = *std::min_element(witnesses_.end() - kFewWitnesses, witnesses_.end());
    if (now_ && agreed - *now_ > kLongJump) agreed = std::ranges::min(witnesses_);
    now_ = std::max(now_.value_or(agreed), agreed);
  }

  const std::optional<Slot>& now() const { return now_; }
  bool is_witness(Slot slot) const { return std::ranges::count(witnesses_, slot) > 0; }

  bool operator==(const EventClock&) const = default;
  template <class Archive>
  void serialize(Archive& archive) {
    archive(now_, witnesses_);
  }

 private:
  static constexpr std::size_t kFewWitnesses = 3;
  static constexpr std::size_t kManyWitnesses = 16;

  std::optional<Slot> now_;
  std::deque<Slot> witnesses_;  // In the order of arrival.
};

}  // namespace shoal
