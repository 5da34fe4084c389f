#pragma once

#include <atomic>
#include <cstddef>
#include <deque>
#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <variant>
#include <vector>

#include "stream/daemon/bookmark.h"
#include "stream/daemon/status.h"
#include "stream/decode/json_decoder.h"
#include "stream/report.h"
#include "stream/system_state.h"
#include "stream/track/tracker.h"

namespace shoal {

// One window on its way through a worker, which fills in `report` or `error` and then sets `done`.
struct Analysis {
  std::string system;
  CodedWindow window;
  std::optional<Report> report;
  std::vector<Outgoing> networks;  // Still to be sent, beside the report.
  std::exception_ptr error;
  bool tracked = false;
  std::size_t messages_sent = 0;  // Of the report and its events.
  std::atomic<bool> done = false;
  std::atomic<bool> cancelled = false;
};

struct Reject {
  Refusal refusal;
  Offset offset = 0;
  std::string key;
  std::optional<std::string> value;
};

// What the partitions of one process share.
struct Intake {
  explicit Intake(const Settings& given) : settings(given), decoder(given.limits.message_bytes) {}

  const Settings& settings;
  JsonDecoder decoder;
  Snapshot snapshot;
  std::unordered_map<std::string, std::size_t> partitions_of_system;
  std::size_t waiting_bytes = 0;  // Roughly, in all outboxes.
};

// The systems of one input partition, and their output in the order of the input. It knows nothing of
// brokers or threads.
class Partition {
 public:
  using Output = std::variant<Reject, std::shared_ptr<Analysis>>;

  Partition(TopicPartition source, const std::optional<Commit>& commit, Intake& intake);
  ~Partition();  // Cancels its analyses.
  Partition(const Partition&) = delete;
  Partition& operator=(const Partition&) = delete;

  struct Taken {
    bool replayed = false;  // It was dealt with before, and at most refilled a window.
    bool snapshot = false;
    std::shared_ptr<Analysis> analysis;  // For the caller to run.
  };
  Taken take(const Incoming& message);

  // Hands over finished output, oldest first, until one is unfinished or `send` returns false.
  void drain(const std::function<bool(const Output&)>& send);

  // What may be committed once everything drained so far is delivered. Empty if there is nothing to say.
  std::optional<Commit> commit();

  const TopicPartition& source() const { return source_; }
  std::optional<Offset> position() const { return position_; }  // The next offset to read.
  void describe(std::vector<SystemStatus>& systems) const;

 private:
  struct System {
    SystemState state;
    Mark needed;               // The oldest snapshot that an unpublished window needs.
    std::deque<Mark> leading;  // The snapshots just before the windows to come.
    SystemStatus status;
    Tracker tracker{};
  };
  struct Waiting {
    Offset offset = 0;
    Output output;
    System* system = nullptr;
    Mark needed_after;  // The system's mark once this is published.
    std::size_t bytes = 0;
  };
  struct NameHash {
    using is_transparent = void;  // NOLINT(readability-identifier-naming)
    std::size_t operator()(std::string_view name) const { return std::hash<std::string_view>{}(name); }
  };

  void check_start(Offset first);
  Outcome ingest(const Incoming& message, Taken& taken);
  Outcome admit(std::string_view name) const;
  std::shared_ptr<Analysis> advance(System& system, Offset offset);
  void enqueue(Waiting waiting);

  TopicPartition source_;
  Intake& intake_;
  std::unordered_map<std::string, System, NameHash, std::equal_to<>> systems_;
  std::deque<Waiting> outbox_;
  std::optional<Offset> position_;
  Bookmark restored_;      // As found when the partition was assigned.
  Bookmark last_fitting_;  // The latest whose marks fitted in a commit.
  bool overflow_logged_ = false;
};

}  // namespace shoal
