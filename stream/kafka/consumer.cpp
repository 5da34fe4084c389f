#include "stream/kafka/consumer.h"

#include <fmt/core.h>
#include <librdkafka/rdkafka.h>

#include <algorithm>
#include <cstring>
#include <span>
#include <thread>
#include <utility>

namespace shoal {
namespace {

using namespace std::chrono_literals;
using OwnedList =
    std::unique_ptr<rd_kafka_topic_partition_list_t, decltype(&rd_kafka_topic_partition_list_destroy)>;

constexpr int kLookUpMs = 2000;
constexpr auto kLeavePatience = 2s;

OwnedList own(rd_kafka_topic_partition_list_t* list) { return {list, rd_kafka_topic_partition_list_destroy}; }

std::span<rd_kafka_topic_partition_t> entries(const rd_kafka_topic_partition_list_t& list) {
  return {list.elems, static_cast<std::size_t>(list.cnt)};
}

std::string_view view(const void* bytes, std::size_t size) { return {static_cast<const char*>(bytes), size}; }

Commit commit_in(const rd_kafka_topic_partition_t& entry) {
  return {entry.offset, std::string(view(entry.metadata, entry.metadata_size))};
}

void check(rd_kafka_resp_err_t error, std::string_view action) {
  if (error != RD_KAFKA_RESP_ERR_NO_ERROR)
    throw KafkaError(fmt::format("cannot {}: {}", action, rd_kafka_err2str(error)));
}

rd_kafka_resp_err_t code_of(rd_kafka_error_t* error) {
  const rd_kafka_resp_err_t code = rd_kafka_error_code(error);
  rd_kafka_error_destroy(error);
  return code;
}

}  // namespace

Consumer::Consumer(const KafkaSettings& settings, const std::vector<std::string>& topics,
                   const std::atomic<bool>& stop, Events events)
    : events_(std::move(events)),
      stop_(stop),
      client_(Client::Kind::consumer, settings, this, install_callbacks, events_.error),
      message_(nullptr, rd_kafka_message_destroy) {
  rd_kafka_poll_set_consumer(client_.handle());
  const OwnedList list = own(rd_kafka_topic_partition_list_new(0));
  for (const std::string& topic : topics) {
    rd_kafka_topic_partition_list_add(list.get(), topic.c_str(), RD_KAFKA_PARTITION_UA);
  }
  check(rd_kafka_subscribe(client_.handle(), list.get()), "subscribe");
}

Consumer::~Consumer() {
  closing_ = true;
  // The blocking rd_kafka_consumer_close() can hang while brokers are down.
  rd_kafka_t* handle = client_.handle();
  rd_kafka_queue_t* queue = rd_kafka_queue_new(handle);
  const bool leaving = code_of(rd_kafka_consumer_close_queue(handle, queue)) == RD_KAFKA_RESP_ERR_NO_ERROR;
  const auto deadline = std::chrono::steady_clock::now() + kLeavePatience;
  while (leaving && rd_kafka_consumer_closed(handle) == 0 && std::chrono::steady_clock::now() < deadline) {
    // Prefetched messages arrive here too, and rd_kafka_queue_poll_callback() would abort on one.
    message_.reset(rd_kafka_consume_queue(queue, 20));
  }
  message_.reset();
  rd_kafka_queue_destroy(queue);
  if (rd_kafka_consumer_closed(handle) == 0) client_.abandon();
}

void Consumer::install_callbacks(rd_kafka_conf_t* conf) {
  rd_kafka_conf_set_rebalance_cb(
      conf, [](rd_kafka_t* /*handle*/, rd_kafka_resp_err_t what, List* list, void* opaque) {
        auto& self = Client::owner_of<Consumer>(opaque);
        try {
          what == RD_KAFKA_RESP_ERR__ASSIGN_PARTITIONS ? self.take(*list) : self.give_up(*list);
        } catch (...) {
          self.callback_error_ = std::current_exception();
        }
      });
  rd_kafka_conf_set_offset_commit_cb(
      conf, [](rd_kafka_t* /*handle*/, rd_kafka_resp_err_t error, List* list, void* opaque) {
        Client::owner_of<Consumer>(opaque).confirm(error, list);
      });
}

bool Consumer::cooperative() const {
  const char* protocol = rd_kafka_rebalance_protocol(client_.handle());
  return protocol != nullptr && std::string_view(protocol) == "COOPERATIVE";
}

void Consumer::take(List& partitions) {
  rd_kafka_t* handle = client_.handle();
  // Reading may not begin before the commits are known, since they say how to number the snapshots.
  bool known = partitions.cnt == 0;
  while (!known && !stop_ && !closing_) {
    rd_kafka_resp_err_t error = rd_kafka_committed(handle, &partitions, kLookUpMs);
    for (const auto& entry : entries(partitions)) {
      if (error == RD_KAFKA_RESP_ERR_NO_ERROR) error = entry.err;
    }
    known = error == RD_KAFKA_RESP_ERR_NO_ERROR;
    if (known) break;
    client_.note_error(error, fmt::format("cannot look up the group's offsets: {}", rd_kafka_err2str(error)));
    std::this_thread::sleep_for(100ms);
  }
  check(cooperative() ? code_of(rd_kafka_incremental_assign(handle, &partitions))
                      : rd_kafka_assign(handle, &partitions),
        "take partitions");
  if (!known || closing_) return;
  // librdkafka remembers a pause from an earlier assignment.
  (paused_ ? rd_kafka_pause_partitions : rd_kafka_resume_partitions)(handle, &partitions);
  joined_ = true;
  for (const auto& entry : entries(partitions)) {
    events_.assigned({entry.topic, entry.partition},
                     entry.offset < 0 ? std::nullopt : std::optional(commit_in(entry)));
  }
}

void Consumer::give_up(List& partitions) {
  rd_kafka_t* handle = client_.handle();
  if (rd_kafka_assignment_lost(handle) != 0) joined_ = false;
  if (!closing_) {
    for (const auto& entry : entries(partitions)) events_.revoked({entry.topic, entry.partition});
  }
  check(cooperative() ? code_of(rd_kafka_incremental_unassign(handle, &partitions))
                      : rd_kafka_assign(handle, nullptr),
        "give up partitions");
}

std::optional<Incoming> Consumer::poll(std::chrono::milliseconds patience) {
  message_.reset(rd_kafka_consumer_poll(client_.handle(), static_cast<int>(patience.count())));
  if (callback_error_) std::rethrow_exception(std::exchange(callback_error_, nullptr));
  if (!message_ || message_->err != RD_KAFKA_RESP_ERR_NO_ERROR) {
    if (message_ && message_->err != RD_KAFKA_RESP_ERR__PARTITION_EOF) {
      client_.note_error(message_->err, rd_kafka_message_errstr(message_.get()));
    }
    client_.check_alive();
    return std::nullopt;
  }
  const rd_kafka_message_t& message = *message_;
  return Incoming{
      .topic = rd_kafka_topic_name(message.rkt),
      .partition = message.partition,
      .offset = message.offset,
      .key = view(message.key, message.key_len),
      .value = message.payload == nullptr ? std::nullopt : std::optional(view(message.payload, message.len))};
}

void Consumer::set_paused(bool paused) {
  if (std::exchange(paused_, paused) == paused) return;
  List* assigned = nullptr;
  check(rd_kafka_assignment(client_.handle(), &assigned), "list the assigned partitions");
  (paused ? rd_kafka_pause_partitions : rd_kafka_resume_partitions)(client_.handle(), own(assigned).get());
}

void Consumer::commit(const std::map<TopicPartition, Commit>& commits) {
  if (commits.empty()) return;
  const OwnedList list = own(rd_kafka_topic_partition_list_new(0));
  for (const auto& [source, commit] : commits) {
    auto* entry = rd_kafka_topic_partition_list_add(list.get(), source.topic.c_str(), source.partition);
    entry->offset = commit.offset;
    entry->metadata = strdup(commit.metadata.c_str());  // The list frees it.
    entry->metadata_size = commit.metadata.size();
  }
  check(rd_kafka_commit(client_.handle(), list.get(), 1), "commit offsets");
  ++commits_in_flight_;
}

void Consumer::confirm(int error, const List* partitions) {
  commits_in_flight_ = std::max(0, commits_in_flight_ - 1);
  if (closing_ || partitions == nullptr) return;
  for (const auto& entry : entries(*partitions)) {
    const auto code = error != 0 ? static_cast<rd_kafka_resp_err_t>(error) : entry.err;
    if (code == RD_KAFKA_RESP_ERR_NO_ERROR) {
      events_.committed({entry.topic, entry.partition}, commit_in(entry));
    } else {
      client_.note_error(code, fmt::format("cannot commit offsets yet: {}", rd_kafka_err2str(code)));
    }
  }
}

std::optional<Offset> Consumer::end_of(const TopicPartition& source) const {
  Offset begin = 0;
  Offset end = -1;
  rd_kafka_get_watermark_offsets(client_.handle(), source.topic.c_str(), source.partition, &begin, &end);
  return end < 0 ? std::nullopt : std::optional(end);
}

}  // namespace shoal
