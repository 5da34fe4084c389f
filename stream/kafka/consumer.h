#pragma once

#include <atomic>
#include <chrono>
#include <exception>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "stream/kafka/client.h"
#include "stream/kafka/message.h"

struct rd_kafka_message_s;
struct rd_kafka_topic_partition_list_s;

namespace shoal {

// A member of the consumer group. For one thread, on which poll() also raises the events.
class Consumer {
 public:
  struct Events {
    std::function<void(const TopicPartition&, const std::optional<Commit>&)> assigned;
    std::function<void(const TopicPartition&)> revoked;
    std::function<void(const TopicPartition&, const Commit&)> committed;  // The broker has stored it.
    std::function<void()> error;
  };

  // `stop` ends any wait for a broker.
  Consumer(const KafkaSettings& settings, const std::vector<std::string>& topics,
           const std::atomic<bool>& stop, Events events);
  ~Consumer();  // Leaves the group, waiting a bounded time, and raises no more events.

  // Throws KafkaError if the consumer cannot go on.
  std::optional<Incoming> poll(std::chrono::milliseconds patience);

  // While paused, polling keeps the membership alive and brings no new messages.
  void set_paused(bool paused);

  // In the background. Nothing is retried.
  void commit(const std::map<TopicPartition, Commit>& commits);
  bool committing() const { return commits_in_flight_ > 0; }

  // The offset that the partition's next message will get, as last heard.
  std::optional<Offset> end_of(const TopicPartition& source) const;

  // Whether it has joined the group and can reach a broker.
  bool ready() { return joined_ && client_.connected(); }

 private:
  using List = rd_kafka_topic_partition_list_s;

  static void install_callbacks(rd_kafka_conf_s* conf);
  void take(List& partitions);
  void give_up(List& partitions);
  void confirm(int error, const List* partitions);
  bool cooperative() const;

  Events events_;
  const std::atomic<bool>& stop_;
  bool joined_ = false;
  bool paused_ = false;
  bool closing_ = false;
  int commits_in_flight_ = 0;
  std::exception_ptr callback_error_;  // No exception may pass through librdkafka.
  Client client_;
  std::unique_ptr<rd_kafka_message_s, void (*)(rd_kafka_message_s*)> message_;
};

}  // namespace shoal
