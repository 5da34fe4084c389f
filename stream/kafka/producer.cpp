#include "stream/kafka/producer.h"

#include <fmt/core.h>
#include <librdkafka/rdkafka.h>

#include <utility>

#include "stream/kafka/library.h"

namespace shoal {
namespace {

std::string cannot_publish(std::string_view topic, rd_kafka_resp_err_t error) {
  return fmt::format("cannot publish to {}: {}; check that the topic exists and that shoal may write to it",
                     topic, rd_kafka_err2str(error));
}

}  // namespace

Producer::Producer(const KafkaSettings& settings, Events events)
    : events_(std::move(events)),
      client_(settings,
              {.defaults = {{"enable.idempotence", "true"},  // Keeps the order through retries.
                            {"message.timeout.ms", "0"}},    // Waits out an outage.
               .owner = this,
               .install_callbacks = install_callbacks},
              {}) {}

void Producer::install_callbacks(rd_kafka_conf_t* conf) {
  rd_kafka_conf_set_dr_msg_cb(conf, [](rd_kafka_t* /*handle*/, const rd_kafka_message_t* answer,
                                       void* opaque) { Client::owner_of<Producer>(opaque).settle(*answer); });
}

Producer::Sent Producer::send(const Outgoing& message) {
  const auto entry = unsettled_.insert(sent_).first;
  const rd_kafka_resp_err_t error = produce(client_.handle(), message, &*entry);
  if (error == RD_KAFKA_RESP_ERR_NO_ERROR) {
    ++sent_;
    return Sent::yes;
  }
  unsettled_.erase(entry);
  if (error == RD_KAFKA_RESP_ERR__QUEUE_FULL) return Sent::queue_full;
  if (error == RD_KAFKA_RESP_ERR_MSG_SIZE_TOO_LARGE) return Sent::too_large;
  client_.check_alive();
  throw KafkaError(cannot_publish(message.topic, error));
}

void Producer::settle(const rd_kafka_message_t& answer) {
  if (answer.err == RD_KAFKA_RESP_ERR_MSG_SIZE_TOO_LARGE) {
    events_.too_large(rd_kafka_topic_name(answer.rkt));
  } else if (answer.err != RD_KAFKA_RESP_ERR_NO_ERROR) {
    failure_ = cannot_publish(rd_kafka_topic_name(answer.rkt), answer.err);
    return;
  }
  const std::uint64_t number = *static_cast<const std::uint64_t*>(answer._private);
  unsettled_.erase(number);
}

void Producer::poll() {
  rd_kafka_poll(client_.handle(), 0);
  if (!failure_.empty()) throw KafkaError(failure_);
  client_.check_alive();
}

void Producer::flush(std::chrono::milliseconds patience) {
  rd_kafka_flush(client_.handle(), static_cast<int>(patience.count()));
  poll();
}

}  // namespace shoal
