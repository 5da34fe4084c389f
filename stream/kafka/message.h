#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace shoal {

// A failure that waiting does not cure.
class KafkaError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

using Offset = std::int64_t;

struct TopicPartition {
  std::string topic;
  std::int32_t partition = 0;

  std::string to_string() const { return topic + '[' + std::to_string(partition) + ']'; }
  auto operator<=>(const TopicPartition&) const = default;
};

// Its views last until the consumer's next poll.
struct Incoming {
  std::string_view topic;
  std::int32_t partition = 0;
  Offset offset = 0;
  std::string_view key;
  std::optional<std::string_view> value;  // A tombstone has none.
};

struct Outgoing {
  std::string topic;
  std::string key;
  std::optional<std::string> value;
  std::vector<std::pair<std::string, std::string>> headers;
};

// What the consumer group stores for a partition.
struct Commit {
  Offset offset = 0;  // Reading resumes here.
  std::string metadata;

  bool operator==(const Commit&) const = default;
};

}  // namespace shoal
