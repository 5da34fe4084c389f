#include "stream/kafka/embedded_broker.h"

#include <librdkafka/rdkafka.h>
#include <librdkafka/rdkafka_mock.h>

#include "stream/kafka/message.h"

namespace shoal {
namespace {

rd_kafka_t* make_host() {
  rd_kafka_conf_t* conf = rd_kafka_conf_new();
  rd_kafka_conf_set_log_cb(conf, nullptr);  // It would warn that it has no brokers to connect to.
  return rd_kafka_new(RD_KAFKA_PRODUCER, conf, nullptr, 0);
}

}  // namespace

EmbeddedBroker::EmbeddedBroker()
    : host_(make_host(), rd_kafka_destroy),
      cluster_(host_ ? rd_kafka_mock_cluster_new(host_.get(), 1) : nullptr, rd_kafka_mock_cluster_destroy) {
  if (!cluster_) throw KafkaError("cannot start the built-in broker on a loopback port");
}

std::string EmbeddedBroker::address() const { return rd_kafka_mock_cluster_bootstraps(cluster_.get()); }

void EmbeddedBroker::create_topic(const std::string& name, int partitions) {
  if (rd_kafka_mock_topic_create(cluster_.get(), name.c_str(), partitions, 1) != RD_KAFKA_RESP_ERR_NO_ERROR) {
    throw KafkaError("cannot create the topic " + name);
  }
}

}  // namespace shoal
