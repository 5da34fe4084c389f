#include "stream/daemon/topics.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "stream/decode/decoder.h"

namespace shoal {
namespace {

constexpr std::size_t kLongestName = 200;  // Kafka's limit is 249.
constexpr std::size_t kFramingBytes = 256;

// A group's name may be any text, and a topic's may not.
std::string legal_name(const std::string& wish) {
  std::string name = wish.substr(0, kLongestName);
  std::ranges::replace_if(
      name, [](unsigned char c) { return std::isalnum(c) == 0 && c != '.' && c != '_' && c != '-'; }, '-');
  return name == wish ? name : fmt::format("{}-{:016x}", name, stable_hash(wish));
}

// Shoal itself deletes from it what it no longer needs.
WantedTopic internal_topic(std::string name, std::int32_t partitions) {
  return {.name = std::move(name),
          .partitions = partitions,
          .needed = {{"cleanup.policy", "delete"}, {"retention.bytes", "-1"}, {"retention.ms", "-1"}},
          .suggested = {{"segment.bytes", "67108864"}}};
}

}  // namespace

Rekeying rekeying_of(const Settings& settings) {
  if (settings.input.rekey == false) return Rekeying::nothing;
  return needs_rekeying(settings) || settings.input.topics.size() > 1 ? Rekeying::everything
                                                                      : Rekeying::unkeyed;
}

std::string rekeyed_topic(const Settings& settings) { return legal_name(settings.kafka.group + "-rekeyed"); }

std::string state_topic(const Settings& settings, const std::string& source_topic) {
  return legal_name(source_topic == rekeyed_topic(settings)
                        ? source_topic + "-state"
                        : settings.kafka.group + "-state-" + source_topic);
}

WantedTopic wanted_state_topic(const Settings& settings, const std::string& source_topic,
                               std::int32_t partitions) {
  WantedTopic topic = internal_topic(state_topic(settings, source_topic), partitions);
  topic.grows = true;
  return topic;
}

MessageLimits provide_topics(Admin& admin, const Settings& settings, const std::atomic<bool>& stop) {
  MessageLimits limits;
  std::string problems;  // All at once, so that one visit to the cluster settles them.
  const auto provide = [&](const WantedTopic& topic, bool written) {
    try {
      const TopicFacts facts = admin.provide(topic, stop);
      if (written) limits[topic.name] = std::max(facts.message_bytes, 2 * kFramingBytes) - kFramingBytes;
      return facts.partitions;
    } catch (const KafkaError& error) {
      if (error.trouble != Trouble::topic) throw;
      problems += fmt::format("{}{}", problems.empty() ? "" : " | ", error.what());
      return topic.partitions;
    }
  };
  const auto provide_source = [&](const WantedTopic& topic, bool written) {
    const std::int32_t partitions = provide(topic, written);
    if (partitions > 0) provide(wanted_state_topic(settings, topic.name, partitions), true);
    return partitions;
  };

  std::int32_t widest = 0;
  for (const std::string& topic : settings.input.topics)
    widest = std::max(widest, provide_source({.name = topic}, false));
  if (rekeying_of(settings) != Rekeying::nothing && widest > 0)
    provide_source(internal_topic(rekeyed_topic(settings), widest), true);

  std::vector<std::string> outputs{settings.output.reports, settings.output.events, settings.output.rejects};
  const PublishedNetworks& networks = settings.published;
  if (networks.mi) outputs.push_back(networks.mi_topic);
  if (networks.te) outputs.push_back(networks.te_topic);
  if (networks.fleet) outputs.insert(outputs.end(), {networks.profiles_topic, networks.fleet_topic});
  for (const std::string& topic : outputs) provide({.name = topic}, true);

  if (!problems.empty()) throw KafkaError(problems, Trouble::topic);
  return limits;
}

}  // namespace shoal
