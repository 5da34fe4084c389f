#pragma once

#include <atomic>
#include <map>
#include <optional>
#include <string>

#include "stream/kafka/client.h"

namespace shoal {

struct WantedTopic {
  std::string name;
  std::int32_t partitions = -1;  // Of a new one. -1 is the broker's default.
  bool grows = false;            // Whether an old one with fewer gets more.
  Properties needed{};           // An old one must have these too,
  Properties suggested{};        // and only a new one gets these.
};

struct TopicFacts {
  std::int32_t partitions = 0;
  std::size_t message_bytes = 0;  // The most that both the topic and the producer take.
};

// Looks after topics. Threads may share one.
class Admin {
 public:
  Admin(const KafkaSettings& settings, OnTrouble on_trouble);

  // Whether a broker answers within a second or two.
  bool reachable();
  // Makes the topic if it is missing. Throws KafkaError, which says what to create, if it cannot.
  TopicFacts provide(const WantedTopic& topic, const std::atomic<bool>& stop);
  std::optional<Range> range_of(const TopicPartition& source);
  // Deletes the messages before these offsets. A failure is only logged, since a later call makes up for it.
  void trim(const std::map<TopicPartition, Offset>& starts);

 private:
  int create(const WantedTopic& topic, std::int32_t existing_partitions, const std::atomic<bool>& stop);
  Properties configuration_of(const std::string& topic, const std::atomic<bool>& stop);

  const KafkaSettings& settings_;
  Client client_;
  std::atomic<bool> administered_ = true;  // The built-in broker has no controller, and no admin calls.
};

}  // namespace shoal
