#pragma once

#include <chrono>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "stream/daemon/analyser.h"
#include "stream/daemon/topics.h"

namespace shoal {

// A message of the user's, as a reject shows it.
struct Origin {
  std::string_view topic;
  std::int32_t partition = 0;
  Offset offset = 0;
  std::string_view key;
  std::optional<std::string_view> value;
  bool truncated = false;
};

// Reads a message of the re-keyed topic. The record and the origin point into `bytes`.
Status read_rekeyed(std::string_view bytes, Record& record, Origin& origin);

// One partition's share of a transaction.
struct Batch {
  std::vector<Outgoing> messages;
  Commit commit;
  Counts counts;
  std::vector<Report> reports;
  std::vector<std::pair<std::string, WatchEvent>> watch_events;  // With their systems.
  std::size_t bytes = 0;
};

// Gathers the output for a partition's next transaction. It takes no message that Kafka would refuse for its
// size, since that transaction could never commit.
class Outbox {
 public:
  Outbox(const Settings& settings, const MessageLimits& limits)
      : settings_(settings), limits_(limits), rekeyed_topic_(rekeyed_topic(settings)) {}

  void reject(const Origin& origin, const Refusal& refusal);
  // `origin` travels along in case the record is refused at the other end.
  Status rekey(const Record& record, const Origin& origin);
  void publish(Result result);
  void publish(const std::string& system, std::vector<WatchEvent> events);

  Counts& counts() { return batch_.counts; }
  std::size_t bytes() const { return batch_.bytes; }
  Batch take() { return std::exchange(batch_, {}); }

 private:
  bool fits(const Outgoing& message) const { return message.bytes() <= limits_.at(message.topic); }
  void add(Outgoing message);
  void add_output(Outgoing message, const std::string& system);
  void add_reject(Outgoing message);

  const Settings& settings_;
  const MessageLimits& limits_;
  std::string rekeyed_topic_;
  Batch batch_;
};

}  // namespace shoal
