#pragma once

#include <atomic>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "stream/state/journal.h"

namespace shoal {

// A partition's state as its last transaction left it.
struct Restored {
  std::optional<Offset> position;  // Empty if nothing is stored.
  Place next;
  std::vector<StoredSystem> systems;
};

// Reads back what a Journal wrote.
class Recovery {
 public:
  // Each committed message in turn. Damage matters only if the state needs what it hit.
  void take(const Incoming& message);

  std::optional<Offset> position() const { return position_; }  // As the last sound delta has it.
  Offset end() const { return next_.offset; }

  // Throws StateError, or Interrupted once `stop` is set.
  Restored finish(const Settings& settings, const Fingerprint& fingerprint, const std::atomic<bool>& stop) &&;

 private:
  struct Records {
    std::uint64_t first = 0;
    std::string bytes;
    std::uint32_t format = kStateFormat;
  };
  struct Placed {
    Checkpoint checkpoint;  // With no monitor, the start of a new system.
    Place place;
    std::uint32_t format = kStateFormat;
  };
  struct Parts {
    std::optional<Placed> base;
    std::optional<Placed> next;
    std::deque<Records> log;
    std::uint64_t published = 0;
    std::string tracker;
    std::uint32_t tracker_format = kStateFormat;
    Time last_heard = 0;

    void promote_if_published();
  };

  void apply(Delta delta, Place place);
  void apply(SystemDelta delta, const Place& place, std::uint32_t format);
  void break_off(const StateError& error);
  static StoredSystem rebuild(const std::string& name, Parts parts, const MonitorOptions& options);

  std::string pieces_;
  std::size_t piece_count_ = 0;
  Offset first_piece_ = 0;

  std::map<std::string, Parts> systems_;
  std::optional<std::uint64_t> sound_since_;  // The first of the unbroken deltas that end at `next_`.
  std::optional<StateError> break_;           // What came before those.
  std::uint64_t oldest_needed_ = 0;
  Fingerprint fingerprint_;
  std::optional<Offset> position_;
  Place next_;
};

}  // namespace shoal
