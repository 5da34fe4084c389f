#pragma once

#include <atomic>
#include <map>
#include <string>
#include <vector>

#include "config/settings.h"
#include "stream/kafka/admin.h"

namespace shoal {

// Which input goes through the internal topic that brings each system's records to one partition.
enum class Rekeying : std::uint8_t { nothing, unkeyed, everything };

Rekeying rekeying_of(const Settings& settings);

// These two start with the group's name, so that one prefixed right covers them all.
std::string rekeyed_topic(const Settings& settings);
std::string state_topic(const Settings& settings, const std::string& source_topic);

// `partitions` is how many the source has; each keeps its state in the partition of the same number.
WantedTopic wanted_state_topic(const Settings& settings, const std::string& source_topic,
                               std::int32_t partitions);

// The most bytes of key, value and headers in a message, by topic, for each that the daemon writes to.
using MessageLimits = std::map<std::string, std::size_t>;

// Looks up every topic that the daemon uses, and makes the missing ones. Throws KafkaError.
MessageLimits provide_topics(Admin& admin, const Settings& settings, const std::atomic<bool>& stop);

}  // namespace shoal
