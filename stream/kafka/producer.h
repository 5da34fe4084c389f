#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <set>
#include <string>

#include "stream/kafka/client.h"
#include "stream/kafka/message.h"

struct rd_kafka_message_s;

namespace shoal {

// Sends in the background, outside any transaction, and knows how far the broker has confirmed. For one
// thread.
class Producer {
 public:
  struct Events {
    // The broker refused a message for its size. Sending it again would not help, so it counts as settled.
    std::function<void(const std::string& topic)> too_large = [](const std::string& /*topic*/) {};
  };

  Producer(const KafkaSettings& settings, Events events);

  enum class Sent : std::uint8_t { yes, queue_full, too_large };
  [[nodiscard]] Sent send(const Outgoing& message);

  // Takes in the broker's answers. Throws KafkaError if a message was refused for good.
  void poll();
  // The same, waiting until all is settled or `patience` runs out.
  void flush(std::chrono::milliseconds patience);

  // Messages are numbered from 0 as they are sent. All below settled() have been answered.
  std::uint64_t sent() const { return sent_; }
  std::uint64_t settled() const { return unsettled_.empty() ? sent_ : *unsettled_.begin(); }

 private:
  static void install_callbacks(rd_kafka_conf_s* conf);
  void settle(const rd_kafka_message_s& answer);

  Events events_;
  std::uint64_t sent_ = 0;
  std::set<std::uint64_t> unsettled_;
  std::string failure_;
  Client client_;
};

}  // namespace shoal
