#include "stream/decode/avro_parser.h"

#include <fmt/core.h>

#include <fstream>
#include <sstream>
#include <utility>

#include "stream/decode/schema_registry.h"

namespace shoal {
namespace {

constexpr std::size_t kMostSchemas = 1000;

std::optional<std::uint32_t> take_schema_id(ByteReader& bytes) {
  const bool framed = bytes.word<std::uint8_t>() == 0;
  const std::uint32_t id = __builtin_bswap32(bytes.word<std::uint32_t>());
  return framed && !bytes.failed() ? std::optional(id) : std::nullopt;
}

Refusal misfit() { return malformed("the Avro value is cut short, or was written with another schema"); }

class Walk {
 public:
  Walk(ByteReader& bytes, const AvroSchema& schema, const Limits& limits, Drafts& drafts)
      : bytes_(bytes), schema_(schema), limits_(limits), drafts_(drafts), fields_(drafts.add().fields) {}

  Status read(const AvroType& type, std::size_t depth) {
    if (Status status = drafts_.admit_name(path_.name()); !status.ok()) return status;
    // Nulls and empty records take no bytes, so the message's size does not bound their number.
    if (++values_ > limits_.message_bytes)
      return Refusal{Cause::limit, "more values than limits.message_bytes"};
    const bool nested =
        type.kind == AvroKind::record || type.kind == AvroKind::array || type.kind == AvroKind::map;
    if (nested && depth == limits_.nesting) return too_deep(limits_);
    if (type.kind == AvroKind::record) {
      for (std::size_t i = 0; i < type.parts.size(); ++i) {
        if (Status status = read_part(type.names[i], type.parts[i], depth); !status.ok()) return status;
      }
      return {};
    }
    if (nested) return read_blocks(type, depth);
    if (type.kind != AvroKind::choice) return read_scalar(type);
    const auto branch = static_cast<std::uint64_t>(bytes_.integer());
    return branch < type.parts.size() ? read(schema_[type.parts[branch]], depth) : misfit();
  }

 private:
  Status read_part(std::string_view step, std::size_t type, std::size_t depth) {
    const std::size_t before = path_.enter(step);
    Status status = read(schema_[type], depth + 1);
    path_.leave(before);
    return status;
  }

  Status read_blocks(const AvroType& type, std::size_t depth) {
    std::size_t index = 0;
    while (const std::int64_t count = bytes_.integer()) {
      if (count < 0) bytes_.integer();  // Then the block's size in bytes follows.
      for (std::int64_t left = count; left != 0; left += left < 0 ? 1 : -1) {
        const std::string step =
            type.kind == AvroKind::map ? std::string(bytes_.text()) : std::to_string(index++);
        if (!is_utf8(step) || bytes_.failed()) return misfit();
        if (Status status = read_part(step, type.parts.front(), depth); !status.ok()) return status;
      }
    }
    return {};
  }

  Status read_scalar(const AvroType& type) {
    Field field{};
    if (type.kind == AvroKind::boolean) {
      field.value = Value::number(bytes_.word<std::uint8_t>() != 0);
    } else if (type.kind == AvroKind::integer) {
      field.value = Value::number(static_cast<double>(bytes_.integer()));
      if (type.is_timestamp) mark_as_timestamp(field, drafts_);
    } else if (type.kind == AvroKind::float32 || type.kind == AvroKind::float64) {
      field.value =
          Value::number(type.kind == AvroKind::float32 ? bytes_.word<float>() : bytes_.word<double>());
    } else if (type.kind == AvroKind::string) {
      field.value = Value::parse(field.text = bytes_.text());
    } else if (type.kind == AvroKind::enumeration) {
      const auto symbol = static_cast<std::uint64_t>(bytes_.integer());
      if (symbol >= type.names.size()) return misfit();
      field.value = Value::parse(field.text = type.names[symbol]);
    } else if (type.kind != AvroKind::null) {
      const std::string_view raw = type.kind == AvroKind::fixed ? bytes_.take(type.size) : bytes_.text();
      field.value = type.scale ? decimal_from(raw, *type.scale) : Value::text(raw);
    }
    if (bytes_.failed()) return misfit();
    field.name = path_.name().empty() ? "value" : drafts_.keep(path_.name());
    fields_.push_back(field);
    return {};
  }

  ByteReader& bytes_;
  const AvroSchema& schema_;
  const Limits& limits_;
  Drafts& drafts_;
  Snapshot& fields_;
  Path path_;
  std::size_t values_ = 0;
};

}  // namespace

Status read_avro_value(ByteReader& bytes, const AvroSchema& schema, const Limits& limits, Drafts& drafts) {
  Status status = Walk(bytes, schema, limits, drafts).read(schema.front(), 0);
  return bytes.failed() ? misfit() : status;
}

AvroParser::AvroParser(const Settings& settings) : limits_(settings.limits) {
  const InputSettings& input = settings.input;
  if (input.registry) {
    registry_ = std::make_unique<SchemaRegistry>(*input.registry);
    return;
  }
  if (!input.schema) throw SettingsError("input.format: Avro messages need input.registry or input.schema");
  std::ostringstream text;
  if (!(text << std::ifstream(*input.schema).rdbuf()))
    throw SettingsError("input.schema: cannot read " + printable(*input.schema));
  const Schema& schema = schemas_[0] = read_avro_schema(text.str());
  if (const auto* refusal = std::get_if<Refusal>(&schema))
    throw SettingsError("input.schema: " + refusal->reason);
}

AvroParser::~AvroParser() = default;

std::optional<NotNow> AvroParser::prepare(std::string_view message) {
  ByteReader bytes(message);
  const std::optional<std::uint32_t> id = take_schema_id(bytes);
  if (!registry_ || !id) return std::nullopt;
  // The registry may get a schema that it lacked, so it is asked again from time to time.
  if (const auto now = std::chrono::steady_clock::now();
      now > forget_refusals_ || schemas_.size() > kMostSchemas) {
    std::erase_if(schemas_, [](const auto& entry) { return std::holds_alternative<Refusal>(entry.second); });
    if (schemas_.size() > kMostSchemas) schemas_.clear();
    forget_refusals_ = now + std::chrono::seconds(10);
  }
  if (schemas_.contains(*id)) return std::nullopt;
  SchemaRegistry::Answer answer = registry_->fetch(*id);
  if (auto* wait = std::get_if<NotNow>(&answer)) return std::move(*wait);
  const auto* text = std::get_if<std::string>(&answer);
  schemas_[*id] = text != nullptr ? read_avro_schema(*text) : std::get<Refusal>(answer);
  return std::nullopt;
}

Status AvroParser::parse_first(ByteReader& bytes, Drafts& drafts) {
  const std::optional<std::uint32_t> id = take_schema_id(bytes);
  if (!id) return malformed("not Avro in Confluent's framing, which starts with a zero byte and a schema id");
  const Schema& schema = schemas_.at(registry_ ? *id : 0);
  if (const auto* refusal = std::get_if<Refusal>(&schema)) return *refusal;
  return read_avro_value(bytes, std::get<AvroSchema>(schema), limits_, drafts);
}

Status AvroParser::parse(std::string_view message, Drafts& drafts) {
  ByteReader bytes(message);
  Status status = parse_first(bytes, drafts);
  return !status.ok() || bytes.left() == 0 ? status : misfit();
}

}  // namespace shoal
