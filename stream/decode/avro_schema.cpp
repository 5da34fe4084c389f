#include "stream/decode/avro_schema.h"

#include <avro.h>
#include <fmt/core.h>
#include <simdjson.h>

#include <map>
#include <memory>

#include "stream/decode/parser.h"

namespace shoal {
namespace {

using Json = simdjson::simdjson_result<simdjson::dom::element>;

// libavro checks a schema and resolves its names, but drops logical types. So its JSON is walked in step.
class Compiler {
 public:
  std::size_t compile(avro_schema_t source, const Json& json) {
    if (is_avro_link(source)) source = avro_schema_link_target(source);
    const bool named = is_avro_named_type(source);
    if (const auto known = places_.find(source); named && known != places_.end()) return known->second;
    const std::size_t place = places_[source] = schema.size();
    schema.emplace_back();

    AvroType type;
    type.kind = kind_of(source);
    if (type.kind == AvroKind::record) {
      for (std::size_t i = 0; i < avro_schema_record_size(source); ++i) {
        const int field = static_cast<int>(i);
        type.names.emplace_back(avro_schema_record_field_name(source, field));
        type.parts.push_back(
            compile(avro_schema_record_field_get_by_index(source, field), json["fields"].at(i)["type"]));
      }
    } else if (type.kind == AvroKind::choice) {
      for (std::size_t i = 0; i < avro_schema_union_size(source); ++i)
        type.parts.push_back(compile(avro_schema_union_branch(source, static_cast<int>(i)), json.at(i)));
    } else if (type.kind == AvroKind::enumeration) {
      for (int i = 0; i < avro_schema_enum_number_of_symbols(source); ++i)
        type.names.emplace_back(avro_schema_enum_get(source, i));
    } else if (type.kind == AvroKind::array) {
      type.parts.push_back(compile(avro_schema_array_items(source), json["items"]));
    } else if (type.kind == AvroKind::map) {
      type.parts.push_back(compile(avro_schema_map_values(source), json["values"]));
    } else if (type.kind == AvroKind::fixed) {
      type.size = static_cast<std::uint64_t>(avro_schema_fixed_size(source));
    }
    if (std::string_view logical; json["logicalType"].get(logical) == simdjson::SUCCESS) {
      type.is_timestamp = logical.find("timestamp") != std::string_view::npos;
      std::int64_t scale = 0;
      if (logical == "decimal") type.scale = json["scale"].get(scale) == simdjson::SUCCESS ? scale : 0;
    }
    schema[place] = std::move(type);
    return place;
  }

  AvroSchema schema;

 private:
  static AvroKind kind_of(avro_schema_t source) {
    static const std::map<avro_type_t, AvroKind> kKinds{
        {AVRO_NULL, AvroKind::null},     {AVRO_BOOLEAN, AvroKind::boolean},
        {AVRO_INT32, AvroKind::integer}, {AVRO_INT64, AvroKind::integer},
        {AVRO_FLOAT, AvroKind::float32}, {AVRO_DOUBLE, AvroKind::float64},
        {AVRO_STRING, AvroKind::string}, {AVRO_BYTES, AvroKind::bytes},
        {AVRO_FIXED, AvroKind::fixed},   {AVRO_ENUM, AvroKind::enumeration},
        {AVRO_RECORD, AvroKind::record}, {AVRO_ARRAY, AvroKind::array},
        {AVRO_MAP, AvroKind::map},       {AVRO_UNION, AvroKind::choice}};
    return kKinds.at(avro_typeof(source));
  }

  std::map<avro_schema_t, std::size_t> places_;
};

}  // namespace

std::variant<AvroSchema, Refusal> read_avro_schema(std::string_view json) {
  const auto unusable = [](std::string_view why) {
    return unsupported(fmt::format("not a usable Avro schema: {}", in_quotes(why)));
  };
  simdjson::dom::parser parser;
  const Json root = parser.parse(json.data(), json.size());
  if (root.error() != simdjson::SUCCESS) return unusable(simdjson::error_message(root.error()));
  avro_schema_t parsed = nullptr;
  if (avro_schema_from_json_length(json.data(), json.size(), &parsed) != 0) return unusable(avro_strerror());
  const std::unique_ptr<avro_obj_t, int (*)(avro_schema_t)> owner(parsed, avro_schema_decref);
  Compiler compiler;
  compiler.compile(parsed, root);
  return std::move(compiler.schema);
}

}  // namespace shoal
