#pragma once

#include <memory>
#include <string>

struct rd_kafka_s;
struct rd_kafka_mock_cluster_s;

namespace shoal {

// librdkafka's built-in broker, on a free loopback port. It speaks the real protocol, keeps about
// 5 MiB a partition in memory, and makes a topic of four partitions on first use.
class EmbeddedBroker {
 public:
  EmbeddedBroker();

  std::string address() const;
  void create_topic(const std::string& name, int partitions);

  // For injecting faults with rdkafka_mock.h.
  rd_kafka_mock_cluster_s* cluster() const { return cluster_.get(); }

 private:
  std::unique_ptr<rd_kafka_s, void (*)(rd_kafka_s*)> host_;
  std::unique_ptr<rd_kafka_mock_cluster_s, void (*)(rd_kafka_mock_cluster_s*)> cluster_;
};

}  // namespace shoal
