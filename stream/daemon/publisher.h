#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <string>

#include "stream/daemon/metrics.h"
#include "stream/daemon/partition.h"
#include "stream/kafka/producer.h"
#include "stream/log.h"

namespace shoal {

// Turns the partitions' output into messages, and holds commits back until those are delivered.
class Publisher {
 public:
  using Commits = std::map<TopicPartition, Commit>;

  // `on_report` hears of each report as it is sent.
  Publisher(const Settings& settings, Metrics& metrics, std::function<void(const Report&)> on_report);

  // Sends what is finished. Throws KafkaError, or what a worker threw, if the daemon cannot go on.
  void publish(Partition& partition);
  void poll() { producer_.poll(); }
  void flush(std::chrono::milliseconds patience) { producer_.flush(patience); }
  std::size_t unsettled_bytes() const { return producer_.unsettled_bytes(); }

  // Replaces the held commits. They cover everything sent so far.
  void hold(Commits commits);
  bool holding() const { return !held_.empty(); }
  void forget(const TopicPartition& source) { held_.erase(source); }
  // The held commits, if all that they cover has been delivered.
  Commits release();

 private:
  bool send(const TopicPartition& source, const Reject& reject);
  bool send(Analysis& analysis);
  void note_too_large(const std::string& what);

  const OutputSettings& topics_;
  Metrics& metrics_;
  std::function<void(const Report&)> on_report_;
  Throttle reject_log_{std::chrono::seconds(10)};
  Throttle failure_log_{std::chrono::seconds(10)};
  Throttle size_log_{std::chrono::seconds(10)};
  Commits held_;
  std::uint64_t held_until_ = 0;  // In the producer's numbering.
  Producer producer_;
};

}  // namespace shoal
