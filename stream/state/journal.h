#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "stream/decode/record_codec.h"
#include "stream/kafka/message.h"
#include "stream/pipeline/monitor.h"
#include "stream/state/delta.h"

namespace shoal {

// Packed, since it changes once a window and is stored each time. Empty before the first report.
using PackedTracker = std::shared_ptr<const std::string>;

// Where a delta lies in its partition of the state topic.
struct Place {
  std::uint64_t sequence = 0;
  Offset offset = 0;         // At or before its first message.
  std::uint64_t behind = 0;  // Bytes of the deltas before it.
};

// All that decides one system's later output, and what of it the state topic still lacks.
class StoredSystem {
 public:
  // `normal` is what it starts from, or null.
  StoredSystem(std::string name, const SystemWatch* normal);

  // As in Monitor.
  Status add(const Record& record, const MonitorOptions& options, Time now, std::vector<WatchEvent>& events);
  void fall_silent(Time length, std::vector<WatchEvent>& events);
  MonitoredWindow cut(const MonitorOptions& options);
  // Every window before `count` now has its output in the coming transaction, or will never have any.
  void publish(std::uint64_t count, PackedTracker tracker);

  const std::string& name() const { return name_; }
  const Monitor& monitor() const { return monitor_; }
  const PackedTracker& tracker() const { return tracker_; }
  std::uint64_t windows() const { return windows_; }  // Cut so far.
  std::uint64_t published() const { return published_; }
  bool has_unpublished() const { return published_ < windows_; }
  Time last_heard() const { return last_heard_; }
  bool changed() const { return tracker_changed_ || unwritten_.size() > 0; }
  std::size_t unwritten_bytes() const { return unwritten_.size(); }

 private:
  friend class Journal;
  friend class Recovery;

  std::string name_;
  Monitor monitor_;
  PackedTracker tracker_ = std::make_shared<std::string>();
  std::uint64_t records_ = 0;
  std::uint64_t windows_ = 0;
  std::uint64_t published_ = 0;
  Time last_heard_ = 0;

  std::string
      origin_;  // The monitor before its first record, until that is stored. Empty if it knew nothing.
  RecordLog unwritten_;
  std::uint64_t written_records_ = 0;
  bool tracker_changed_ = false;
  std::size_t logged_bytes_ = 0;  // Of records, since the latest checkpoint.
  std::optional<Place> base_;     // The oldest delta that it needs.
  std::optional<Place> next_;     // A checkpoint that will be the base once `next_windows_` are published.
  std::uint64_t next_windows_ = 0;
};

// Writes one partition's state as a log of deltas. A system is its latest checkpoint and the records since.
// It gets a new checkpoint when those records outweigh half of it, or when it alone keeps much old log
// alive. So the log that a restore reads is a few times the state's size, however long the history.
class Journal {
 public:
  // `next` is where the coming delta goes.
  Journal(TopicPartition target, Place next) : target_(std::move(target)), next_(next), oldest_(next) {}

  void drop(std::string name) { dropped_.push_back(std::move(name)); }

  // Appends the messages of one delta, none larger than `most_bytes`. `systems` are all of the partition's.
  // Returns what to commit with them.
  Commit write(Offset position, std::span<StoredSystem* const> systems, const Fingerprint& fingerprint,
               std::size_t most_bytes, std::vector<Outgoing>& messages);
  // The last delta is committed, and ends before `end`.
  void confirm(Offset end) { next_.offset = end; }

  const TopicPartition& target() const { return target_; }
  Offset oldest_needed() const { return oldest_.offset; }  // Once the last delta is committed.

 private:
  std::vector<StoredSystem*> due_for_checkpoint(std::span<StoredSystem* const> systems) const;
  SystemDelta take_changes(StoredSystem& system, bool with_checkpoint) const;

  TopicPartition target_;
  Place next_;
  Place oldest_;
  std::vector<std::string> dropped_;
};

// Where a restore starts in the state topic. Empty if shoal did not make this commit.
std::optional<Offset> state_start_of(const Commit& commit);

// A delta's messages are keyed by their number and count.
std::string piece_key(std::size_t index, std::size_t count);

}  // namespace shoal
