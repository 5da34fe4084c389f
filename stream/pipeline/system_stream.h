#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>

#include "stream/assemble/assembler.h"
#include "stream/window/sliding_window.h"

namespace shoal {

struct StreamOptions {
  std::optional<AssemblyOptions> assembly{};  // Unset: a record is a snapshot.
  WindowOptions window{};
  bool ordered = true;  // Whether a gap in time is a break.
};

// One system's way from records to numbered snapshots and windows, as a plain value: a copy that is fed the
// same records, under the same options, gives the same.
class SystemStream {
 public:
  // Hears of each snapshot, and then of the window that it completes. Either may be left out.
  struct Sink {
    std::function<void(const Snapshot&, const Moment&, bool follows_on)> snapshot{};
    std::function<void(Window)> window{};
  };

  // A refused record changes nothing.
  Status add(const Record& record, const StreamOptions& options, const Sink& sink);
  // Whole columns of one length, as so many records. `times` may be empty. It stops at the first refusal.
  Status add(std::span<const Signal> columns, std::span<const Time> times, const StreamOptions& options,
             const Sink& sink);

  // At the end of a file: hands over what is still to come, and the only window if windows have no size.
  Status finish(const StreamOptions& options, const Sink& sink);

  // The latest window, though it may complete no hop.
  Window cut(const StreamOptions& options);

  std::uint64_t snapshots() const { return window_.next(); }  // So far.
  std::size_t held() const { return window_.held(); }         // Snapshots in memory.
  // Roughly, in time that grows with the variables alone. Equal values give equal figures.
  std::size_t bytes() const { return assembler_.bytes() + window_.bytes(); }

  bool operator==(const SystemStream&) const = default;
  template <class Archive>
  void serialize(Archive& archive) {
    archive(assembler_, window_, last_time_, pace_);
  }

 private:
  friend struct Format1;

  Assembler::Sink assembled_into(const Sink& sink, const StreamOptions& options, Status& overflow);
  bool ends_gap(Time time);
  void hand_over(const Snapshot& snapshot, std::optional<Time> time, const StreamOptions& options,
                 const Sink& sink);

  Assembler assembler_;
  SlidingWindow window_;
  std::optional<Time> last_time_;  // These two are of whole snapshots, which need no assembling.
  Cadence pace_;
};

}  // namespace shoal
