#pragma once

#include <algorithm>
#include <limits>
#include <optional>
#include <span>

#include "stream/record/record.h"

namespace shoal {

// How far in event time one input partition has been read, and may be. A system's readings can be spread over
// partitions, and if one were read far ahead of another, the other's would all come too late to be assembled.
class Watermark {
 public:
  static constexpr Time kUnknown = std::numeric_limits<Time>::min();
  static constexpr Time kNoLimit = std::numeric_limits<Time>::max();

  void allow(Time limit) { limit_ = limit; }

  // Whether a message's records may be taken now. A wrong time must not hold up the right ones behind it, so
  // the future is never waited for, and a message counts as no later than the one before.
  bool admits(std::span<const Record> records, Time now) {
    const Time time = records.empty() ? kNoLimit : records.front().time.value_or(kNoLimit);
    waiting_ = false;
    if (time > now) return true;
    reached_ = std::min(time, last_.value_or(time));
    waiting_ = reached_ > limit_;
    if (!waiting_) last_ = time;
    return !waiting_;
  }

  Time reached() const { return reached_; }
  bool waiting() const { return waiting_; }

 private:
  Time limit_ = kNoLimit;
  Time reached_ = kUnknown;
  std::optional<Time> last_;
  bool waiting_ = false;
};

}  // namespace shoal
