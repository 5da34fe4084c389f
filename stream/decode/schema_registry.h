#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <future>
#include <map>
#include <string>
#include <variant>

#include "stream/decode/decoder.h"

namespace shoal {

// Asks a Confluent-compatible schema registry for one schema at a time, in the background.
class SchemaRegistry {
 public:
  // The schema's text; a refusal only where the registry itself says that it has no such Avro schema.
  using Answer = std::variant<std::string, Refusal, NotNow>;

  explicit SchemaRegistry(std::string url);
  ~SchemaRegistry();

  // Waits a moment at most. Asking again picks the same request up, or repeats it after a pause.
  Answer fetch(std::uint32_t id);

 private:
  Answer request(std::uint32_t id) const;

  std::string url_;
  std::atomic<bool> stopping_ = false;
  std::uint32_t asked_id_ = 0;
  std::map<std::uint32_t, Answer> answered_;  // While another id was being asked for.
  NotNow last_failure_;
  std::chrono::steady_clock::time_point ask_again_;
  std::future<Answer> asked_;  // Last, since it waits for a request that uses the others.
};

}  // namespace shoal
