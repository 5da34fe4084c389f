#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <variant>

#include "stream/decode/avro_schema.h"
#include "stream/decode/bytes.h"
#include "stream/decode/parser.h"

namespace shoal {

class SchemaRegistry;

// Drafts one Avro value. libavro's own reader allocates whatever a length in the data asks for, so it is
// not used on messages.
Status read_avro_value(ByteReader& bytes, const AvroSchema& schema, const Limits& limits, Drafts& drafts);

// Avro in Confluent's framing: a zero byte, the schema's id, and the value.
class AvroParser : public Parser {
 public:
  explicit AvroParser(const Settings& settings);  // Throws SettingsError.
  ~AvroParser() override;

  std::optional<NotNow> prepare(std::string_view message) override;
  Status parse(std::string_view message, Drafts& drafts) override;
  // Leaves what follows the first message unread.
  Status parse_first(ByteReader& bytes, Drafts& drafts);

 private:
  using Schema = std::variant<AvroSchema, Refusal>;

  const Limits& limits_;
  std::unique_ptr<SchemaRegistry> registry_;
  std::map<std::uint32_t, Schema> schemas_;  // Without a registry, the only one is under 0.
  std::chrono::steady_clock::time_point forget_refusals_;
};

}  // namespace shoal
