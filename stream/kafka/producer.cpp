#include "stream/kafka/producer.h"

#include <fmt/core.h>
#include <librdkafka/rdkafka.h>

#include <utility>

namespace shoal {
namespace {

std::string cannot_publish(std::string_view topic, rd_kafka_resp_err_t error) {
  return fmt::format("cannot publish to {}: {}; check that the topic exists and that shoal may write to it",
                     topic, rd_kafka_err2str(error));
}

}  // namespace

Producer::Producer(const KafkaSettings& settings, Events events)
    : events_(std::move(events)),
      client_(
          Client::Kind::producer, settings, this,
          [](rd_kafka_conf_t* conf) {
            rd_kafka_conf_set_dr_msg_cb(
                conf, [](rd_kafka_t* /*handle*/, const rd_kafka_message_t* answer, void* opaque) {
                  Client::owner_of<Producer>(opaque).settle(*answer);
                });
          },
          events_.error) {}

Producer::Sent Producer::send(const Outgoing& message) {
  rd_kafka_headers_t* headers = rd_kafka_headers_new(message.headers.size());
  for (const auto& [name, value] : message.headers) {
    rd_kafka_header_add(headers, name.data(), std::ssize(name), value.data(), std::ssize(value));
  }
  const char* value = message.value ? message.value->data() : nullptr;
  const std::size_t size = message.value ? message.value->size() : 0;
  const auto entry = unsettled_.emplace(sent_, size + message.key.size()).first;
  // librdkafka's RD_KAFKA_V_ macros are GNU C, so the tags are spelled out.
  const rd_kafka_resp_err_t error = rd_kafka_producev(
      client_.handle(), RD_KAFKA_VTYPE_TOPIC, message.topic.c_str(), RD_KAFKA_VTYPE_MSGFLAGS,
      RD_KAFKA_MSG_F_COPY, RD_KAFKA_VTYPE_KEY, message.key.data(), message.key.size(), RD_KAFKA_VTYPE_VALUE,
      value, size, RD_KAFKA_VTYPE_HEADERS, headers, RD_KAFKA_VTYPE_OPAQUE, &*entry, RD_KAFKA_VTYPE_END);
  if (error == RD_KAFKA_RESP_ERR_NO_ERROR) {
    ++sent_;
    unsettled_bytes_ += entry->second;
    return Sent::yes;
  }
  unsettled_.erase(entry);
  rd_kafka_headers_destroy(headers);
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
    return;  // It stays unsettled, so that no offset past it is committed.
  }
  const auto [number, size] = *static_cast<const Unsettled::value_type*>(answer._private);
  unsettled_bytes_ -= size;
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
