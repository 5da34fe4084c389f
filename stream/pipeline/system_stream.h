#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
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
  // Hears of each snapshot. It may be empty.
  using Sink = std::function<void(const Snapshot&, const Moment&, bool follows_on)>;

  // A refused record changes nothing.
  Status add(const Record& record, const StreamOptions& options, const Sink& sink);
  // Whole columns of one length, as so many records. `times` may be empty. It stops at the first refusal.
  Status add(std::span<const Signal> columns, std::span<const Time> times, const StreamOptions& options,
             const Sink& sink);

  // At the end of a file: assembles the snapshots that are still to come.
  Status finish(const StreamOptions& options, const Sink& sink);

  // As in SlidingWindow.
  bool has_due() const { return window_.has_due(); }
  bool ends_hop(const StreamOptions& options) const { return window_.ends_hop(options.window); }
  Window cut(const StreamOptions& options);
  void pass_over(const StreamOptions& options);
  std::size_t waiting_bytes() const { return window_.waiting_bytes(); }

  std::uint64_t snapshots() const { return window_.next(); }  // So far.
  std::size_t held() const { return window_.held(); }         // Snapshots in memory.
  // Roughly, in time that grows with the variables alone. Equal values give equal figures.
  std::size_t bytes() const { return assembler_.bytes() + window_.bytes(); }

  bool operator==(const SystemStream&) const = default;
  template <class Archive>
  void serialize(Archive& archive) {
    archive(assembler_, window_, abandoned_, last_time_, pace_);
  }

 private:
  friend struct Format1;

  Assembler::Sink assembled_into(const Sink& sink, const StreamOptions& options, Status& overflow);
  bool ends_gap(Time time);
  void hand_over(const Snapshot& snapshot, std::optional<Time> time, const StreamOptions& options,
                 const Sink& sink);

  Assembler assembler_;
  SlidingWindow window_;
  std::map<std::uint64_t, std::uint64_t>
      abandoned_;                  // Intervals, by the last snapshot of the window that says so.
  std::optional<Time> last_time_;  // These two are of whole snapshots, which need no assembling.
  Cadence pace_;
};

}  // namespace shoal
