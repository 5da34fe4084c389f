#include "stream/kafka/admin.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <thread>
#include <utility>

#include "stream/kafka/library.h"

namespace shoal {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using Event = Owned<rd_kafka_event_t>;

constexpr auto kTopicPatience = 10s;
constexpr auto kTrimPatience = 1s;
constexpr int kProbeMs = 2000;

Client::Role role(bool creates_by_asking) {
  return {.fixed = {{"allow.auto.create.topics", creates_by_asking ? "true" : "false"}}};
}

// 0 if the topic is not there, or not yet.
std::int32_t count_partitions(const Client& client, const std::string& name, const std::atomic<bool>& stop) {
  const Owned<rd_kafka_topic_t> topic(rd_kafka_topic_new(client.handle(), name.c_str(), nullptr),
                                      rd_kafka_topic_destroy);
  if (!topic) check(rd_kafka_last_error(), "look up the topic " + name);
  const rd_kafka_metadata_t* found = nullptr;
  while (rd_kafka_metadata(client.handle(), 0, topic.get(), &found, kProbeMs) != RD_KAFKA_RESP_ERR_NO_ERROR) {
    check_wanted(stop);
    rd_kafka_poll(client.handle(), 50);
  }
  const Owned<const rd_kafka_metadata_t> metadata(found, rd_kafka_metadata_destroy);
  if (metadata->topic_cnt == 0) return 0;
  if (trouble_of(metadata->topics->err) == Trouble::authorization)
    check(metadata->topics->err, "look up the topic " + name);
  return metadata->topics->partition_cnt;
}

// Null if no answer comes in time.
Event ask(rd_kafka_t* handle, Clock::duration patience, const std::atomic<bool>& stop,
          const std::function<void(rd_kafka_queue_t*)>& send) {
  const Owned<rd_kafka_queue_t> queue(rd_kafka_queue_new(handle), rd_kafka_queue_destroy);
  send(queue.get());
  Event answer(nullptr, rd_kafka_event_destroy);
  for (const auto deadline = Clock::now() + patience; !answer && Clock::now() < deadline; check_wanted(stop))
    answer.reset(rd_kafka_queue_poll(queue.get(), 100));
  return answer;
}

rd_kafka_resp_err_t error_of(const Event& answer) {
  return answer ? rd_kafka_event_error(answer.get()) : RD_KAFKA_RESP_ERR__TIMED_OUT;
}

std::string recipe_for(const WantedTopic& topic, bool exists) {
  std::string command = fmt::format("kafka-topics.sh --bootstrap-server BROKER --{} --topic {}",
                                    exists ? "alter" : "create", topic.name);
  if (topic.partitions > 0) command += fmt::format(" --partitions {}", topic.partitions);
  if (exists) return command;
  for (const Properties& some : {topic.needed, topic.suggested}) {
    for (const auto& [name, value] : some) command += fmt::format(" --config {}={}", name, value);
  }
  return command;
}

}  // namespace

Admin::Admin(const KafkaSettings& settings, OnTrouble on_trouble)
    : settings_(settings), client_(settings, role(false), std::move(on_trouble)) {}

bool Admin::reachable() {
  const rd_kafka_metadata_t* found = nullptr;
  const rd_kafka_resp_err_t error = rd_kafka_metadata(client_.handle(), 0, nullptr, &found, kProbeMs);
  rd_kafka_poll(client_.handle(), 0);
  if (error != RD_KAFKA_RESP_ERR_NO_ERROR) return false;
  const Owned<const rd_kafka_metadata_t> metadata(found, rd_kafka_metadata_destroy);
  const std::span brokers(metadata->brokers, static_cast<std::size_t>(metadata->broker_cnt));
  administered_ = std::ranges::count(brokers, rd_kafka_controllerid(client_.handle(), 0),
                                     &rd_kafka_metadata_broker::id) > 0;
  return !brokers.empty();
}

int Admin::create(const WantedTopic& topic, std::int32_t existing_partitions, const std::atomic<bool>& stop) {
  if (!administered_) return RD_KAFKA_RESP_ERR__UNSUPPORTED_FEATURE;
  rd_kafka_t* handle = client_.handle();
  const Event answer = ask(handle, kTopicPatience, stop, [&](rd_kafka_queue_t* queue) {
    if (existing_partitions > 0) {
      rd_kafka_NewPartitions_t* more =
          rd_kafka_NewPartitions_new(topic.name.c_str(), topic.partitions, nullptr, 0);
      rd_kafka_CreatePartitions(handle, &more, 1, nullptr, queue);
      return rd_kafka_NewPartitions_destroy(more);
    }
    rd_kafka_NewTopic_t* made = rd_kafka_NewTopic_new(topic.name.c_str(), topic.partitions, -1, nullptr, 0);
    for (const Properties& some : {topic.needed, topic.suggested}) {
      for (const auto& [name, value] : some) rd_kafka_NewTopic_set_config(made, name.c_str(), value.c_str());
    }
    rd_kafka_CreateTopics(handle, &made, 1, nullptr, queue);
    rd_kafka_NewTopic_destroy(made);
  });
  if (const rd_kafka_resp_err_t error = error_of(answer)) return error;
  std::size_t count = 0;
  const auto* results = existing_partitions > 0
                            ? rd_kafka_CreatePartitions_result_topics(answer.get(), &count)
                            : rd_kafka_CreateTopics_result_topics(answer.get(), &count);
  return count == 0 ? RD_KAFKA_RESP_ERR__BAD_MSG : rd_kafka_topic_result_error(results[0]);
}

// Empty if the broker will not say.
Properties Admin::configuration_of(const std::string& topic, const std::atomic<bool>& stop) {
  Properties configuration;
  if (!administered_) return configuration;
  const Event answer = ask(client_.handle(), kTopicPatience, stop, [&](rd_kafka_queue_t* queue) {
    rd_kafka_ConfigResource_t* resource = rd_kafka_ConfigResource_new(RD_KAFKA_RESOURCE_TOPIC, topic.c_str());
    rd_kafka_DescribeConfigs(client_.handle(), &resource, 1, nullptr, queue);
    rd_kafka_ConfigResource_destroy(resource);
  });
  if (error_of(answer) != RD_KAFKA_RESP_ERR_NO_ERROR) return configuration;
  std::size_t count = 0;
  const auto* resources = rd_kafka_DescribeConfigs_result_resources(answer.get(), &count);
  if (count == 0) return configuration;
  const auto* found = rd_kafka_ConfigResource_configs(resources[0], &count);
  for (const rd_kafka_ConfigEntry_t* entry : std::span(found, count)) {
    if (const char* value = rd_kafka_ConfigEntry_value(entry))
      configuration[rd_kafka_ConfigEntry_name(entry)] = value;
  }
  return configuration;
}

TopicFacts Admin::provide(const WantedTopic& topic, const std::atomic<bool>& stop) {
  const std::int32_t least = topic.grows ? topic.partitions : 1;
  std::int32_t partitions = count_partitions(client_, topic.name, stop);
  if (partitions < least) {
    const auto error = static_cast<rd_kafka_resp_err_t>(create(topic, partitions, stop));
    std::optional<Client> asking;
    if (error == RD_KAFKA_RESP_ERR__UNSUPPORTED_FEATURE) asking.emplace(settings_, role(true), OnTrouble());
    // Another replica may have been quicker.
    const bool coming = asking || error == RD_KAFKA_RESP_ERR_NO_ERROR ||
                        error == RD_KAFKA_RESP_ERR_TOPIC_ALREADY_EXISTS ||
                        error == RD_KAFKA_RESP_ERR_INVALID_PARTITIONS;
    const auto deadline = Clock::now() + kTopicPatience;
    while ((partitions = count_partitions(asking ? *asking : client_, topic.name, stop)) < least) {
      if (!coming || Clock::now() > deadline) {
        throw KafkaError(fmt::format("cannot make the topic {} ({}); make it with: {}", topic.name,
                                     rd_kafka_err2str(coming ? RD_KAFKA_RESP_ERR__TIMED_OUT : error),
                                     recipe_for(topic, partitions > 0)),
                         Trouble::topic);
      }
      check_wanted(stop);
      std::this_thread::sleep_for(20ms);
    }
  }

  const Properties configuration = configuration_of(topic.name, stop);
  for (const auto& [name, value] : topic.needed) {
    const auto found = configuration.find(name);
    if (found == configuration.end() || found->second == value) continue;
    throw KafkaError(
        fmt::format("the topic {0} has {1}={2}, which would lose data; change it with: kafka-configs.sh "
                    "--bootstrap-server BROKER --alter --topic {0} --add-config {1}={3}",
                    topic.name, name, found->second, value),
        Trouble::topic);
  }
  TopicFacts facts{.partitions = partitions, .message_bytes = client_.number("message.max.bytes")};
  if (const auto found = configuration.find("max.message.bytes"); found != configuration.end())
    facts.message_bytes = std::min<std::size_t>(facts.message_bytes, std::stoul(found->second));
  return facts;
}

std::optional<Range> Admin::range_of(const TopicPartition& source) {
  return query_range(client_.handle(), source);
}

void Admin::trim(const std::map<TopicPartition, Offset>& starts) {
  if (starts.empty() || !administered_) return;
  const PartitionList list = new_list();
  for (const auto& [source, offset] : starts) add_to(list, source, offset);
  const Event answer = ask(client_.handle(), kTrimPatience, false, [&](rd_kafka_queue_t* queue) {
    rd_kafka_DeleteRecords_t* request = rd_kafka_DeleteRecords_new(list.get());
    rd_kafka_DeleteRecords(client_.handle(), &request, 1, nullptr, queue);
    rd_kafka_DeleteRecords_destroy(request);
  });
  if (error_of(answer) != RD_KAFKA_RESP_ERR_NO_ERROR) return;
  for (const auto& entry : entries(*rd_kafka_DeleteRecords_result_offsets(answer.get()))) {
    if (entry.err == RD_KAFKA_RESP_ERR_NO_ERROR) continue;
    client_.note_error(entry.err, fmt::format("cannot delete old messages from {}, so it grows: {}",
                                              entry.topic, rd_kafka_err2str(entry.err)));
  }
}

}  // namespace shoal
