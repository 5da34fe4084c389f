#include "stream/decode/json_decoder.h"

#include <fmt/core.h>
#include <simdjson.h>

#include <algorithm>
#include <vector>

namespace shoal {

// The DOM parser picks its vector code at run time; On Demand would need -march flags.
struct JsonDecoder::Parser {
  simdjson::dom::parser dom;
  std::vector<char> padded;  // simdjson reads past the end of its input.
};

JsonDecoder::JsonDecoder(std::size_t max_bytes)
    : parser_(std::make_unique<Parser>()), max_bytes_(max_bytes) {}
JsonDecoder::~JsonDecoder() = default;

Outcome JsonDecoder::decode(std::string_view message, Snapshot& snapshot) {
  using Type = simdjson::dom::element_type;
  if (message.size() > max_bytes_) {
    return Refusal{Cause::limit, fmt::format("longer than limits.message_bytes ({})", max_bytes_)};
  }
  std::vector<char>& padded = parser_->padded;
  padded.resize(std::max(padded.size(), message.size() + simdjson::SIMDJSON_PADDING));
  std::ranges::copy(message, padded.begin());

  simdjson::dom::element root;
  if (const auto error = parser_->dom.parse(padded.data(), message.size(), false).get(root)) {
    // Python writes these unless told not to.
    const bool non_finite =
        message.find("NaN") != std::string_view::npos || message.find("Infinity") != std::string_view::npos;
    return Refusal{Cause::malformed,
                   fmt::format("not valid JSON{}: {}", non_finite ? " (write null for NaN and Infinity)" : "",
                               simdjson::error_message(error))};
  }
  simdjson::dom::object object;
  if (root.get(object) != simdjson::SUCCESS || object.size() == 0) {
    return Refusal{Cause::unsupported, R"(expected one JSON object of variables, such as {"temp": 71.3})"};
  }
  snapshot.clear();
  for (const auto [name, element] : object) {
    Value value;
    std::string_view text;
    switch (element.type()) {
      case Type::DOUBLE:
      case Type::INT64:
      case Type::UINT64:
        value = Value::number(element.get_double().value_unsafe());
        break;
      case Type::BOOL:
        value = Value::number(element.get_bool().value_unsafe() ? 1 : 0);
        break;
      case Type::STRING:
        text = element.get_string().value_unsafe();
        value = Value::parse(text);
        break;
      case Type::NULL_VALUE:
        break;
      default:
        return Refusal{
            Cause::unsupported,
            fmt::format("{} is nested; expected a number, text, true, false or null", in_quotes(name))};
    }
    snapshot.push_back({name, value, text});
  }
  return std::nullopt;
}

bool is_utf8(std::string_view text) { return simdjson::validate_utf8(text.data(), text.size()); }

}  // namespace shoal
