#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "config/settings.h"
#include "stream/assemble/assembler.h"
#include "stream/coding/coded_window.h"
#include "stream/record/record.h"
#include "stream/window/sliding_window.h"

namespace shoal {

// One system's way from records to coded windows, as a plain value: a copy that is fed the same records,
// under the same settings, gives the same windows.
class SystemStream {
 public:
  // Appends the windows that the record completes. A refused record changes nothing.
  Status add(const Record& record, const Settings& settings, std::vector<CodedWindow>& windows);

  // At the end of a file: appends the windows still to come, or the only one if windows have no size.
  Status finish(const Settings& settings, std::vector<CodedWindow>& windows);

  std::uint64_t snapshots() const { return state_.next(); }  // So far.
  std::size_t held() const { return state_.held(); }         // Snapshots in memory.
  // Roughly, in time that grows with the variables alone. Equal values give equal figures.
  std::size_t bytes() const { return assembler_.bytes() + state_.bytes() + (anchor_ ? anchor_->bytes() : 0); }

  bool operator==(const SystemStream&) const = default;
  template <class Archive>
  void serialize(Archive& archive) {
    archive(assembler_, state_, last_time_, pace_, anchor_);
  }

 private:
  Assembler::Sink sink_into(std::vector<CodedWindow>& windows, const Settings& settings, Status& overflow);
  bool ends_gap(Time time);
  CodedWindow cut_window(const Settings& settings);

  Assembler assembler_;
  SlidingWindow state_;
  std::optional<Time> last_time_;  // These two are of whole snapshots, which need no assembling.
  Cadence pace_;
  std::optional<SharedCalibration> anchor_;
};

}  // namespace shoal
