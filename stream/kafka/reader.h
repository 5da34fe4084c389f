#pragma once

#include <atomic>
#include <functional>
#include <optional>

#include "stream/kafka/client.h"

namespace shoal {

// Reads what the earlier owners of a partition left, without joining the group. Each call waits out an
// outage, throws Interrupted once `stop` is set, and throws KafkaError for what waiting does not cure.
class Reader {
 public:
  Reader(const KafkaSettings& settings, OnTrouble on_trouble);

  // Of `settings.group`, once no open transaction could still change it.
  std::optional<Commit> committed(const TopicPartition& source, const std::atomic<bool>& stop);
  Range range_of(const TopicPartition& source, const std::atomic<bool>& stop);
  // Every committed message from `from` on, waiting for open transactions to end.
  void read_to_end(const TopicPartition& source, Offset from, const std::atomic<bool>& stop,
                   const std::function<void(const Incoming&)>& take);

 private:
  void pause_between_attempts(const std::atomic<bool>& stop);

  Client client_;
};

}  // namespace shoal
