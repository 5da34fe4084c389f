// JSON, plain or in the envelopes of Kafka Connect, Telegraf, prometheus-kafka-adapter and SenML.

#include <fmt/core.h>
#include <simdjson.h>

#include <algorithm>
#include <boost/beast/core/detail/base64.hpp>
#include <string>
#include <vector>

#include "stream/decode/parser.h"
#include "stream/decode/time_text.h"

namespace shoal {
namespace {

// The DOM parser picks its vector code at run time; On Demand would need -march flags.
using Array = simdjson::dom::array;
using Element = simdjson::dom::element;
using Object = simdjson::dom::object;
using Type = simdjson::dom::element_type;

constexpr std::size_t kConfluentHeader = 5;
constexpr double kRelativeSeconds = 1U << 28U;  // SenML times below this count from now.

template <class T>
std::optional<T> member(Element parent, std::string_view key) {
  T value;
  return parent[key].get(value) == simdjson::SUCCESS ? std::optional(value) : std::nullopt;
}

// False if it is nested.
bool read_scalar(Element element, Field& field) {
  switch (element.type()) {
    case Type::DOUBLE:
    case Type::INT64:
    case Type::UINT64:
      field.value = Value::number(element.get_double().value_unsafe());
      return true;
    case Type::BOOL:
      field.value = Value::number(element.get_bool().value_unsafe() ? 1 : 0);
      return true;
    case Type::STRING:
      field.text = element.get_string().value_unsafe();
      field.value = Value::parse(field.text);
      return true;
    default:
      return element.is_null();
  }
}

// Python writes NaN and Infinity bare, which JSON forbids.
std::string with_nulls(std::string_view json) {
  std::string mended;
  bool quoted = false;
  while (!json.empty()) {
    std::size_t length = quoted && json.front() == '\\' ? 2 : 1;
    std::string_view written = json.substr(0, length);
    quoted = quoted != (json.front() == '"');
    for (const std::string_view word : {"NaN", "Infinity", "-Infinity"}) {
      if (quoted || !json.starts_with(word)) continue;
      length = word.size();
      written = "null";
    }
    mended += written;
    json.remove_prefix(std::min(length, json.size()));
  }
  return mended;
}

bool is_senml(Array pack) {
  Element first;
  if (pack.at(0).get(first) != simdjson::SUCCESS) return false;
  const auto has = [&](std::string_view key) { return first[key].error() == simdjson::SUCCESS; };
  return member<std::string_view>(first, "bn") || (member<double>(first, "bt") && has("bver")) ||
         (member<std::string_view>(first, "n") && (has("v") || has("vb") || has("vs") || has("s")));
}

Format envelope_of(Element object) {
  if (member<Object>(object, "schema") && object["payload"].error() == simdjson::SUCCESS)
    return Format::connect;
  if (member<std::string_view>(object, "name")) {
    if (member<Object>(object, "fields")) return Format::telegraf;
    if (member<Object>(object, "labels") && member<std::string_view>(object, "value"))
      return Format::prometheus;
  }
  const bool batch = member<Array>(object, "metrics") && object.get_object().value_unsafe().size() == 1 &&
                     object.at_pointer("/metrics/0/fields").is_object();
  return batch ? Format::telegraf : Format::json;
}

class JsonParser : public Parser {
 public:
  explicit JsonParser(const Settings& settings)
      : input_(settings.input),
        limits_(settings.limits),
        any_envelope_(input_.format == Format::automatic || input_.format == Format::json) {}

  Status parse(std::string_view message, Drafts& drafts) override {
    drafts_ = &drafts;
    path_.leave(0);
    if (message.size() > kConfluentHeader && message.front() == '\0') message.remove_prefix(kConfluentHeader);
    Element root;
    auto error = load(message, root);
    if (error != simdjson::SUCCESS && (message.find("NaN") != std::string_view::npos ||
                                       message.find("Infinity") != std::string_view::npos)) {
      error = load(with_nulls(message), root);
    }
    if (error == simdjson::DEPTH_ERROR) return too_deep(limits_);
    if (error != simdjson::SUCCESS) {
      const bool other = trimmed(message).find_first_of("{[") != 0;
      return malformed(fmt::format("not valid JSON{}: {}", other ? " (is input.format right?)" : "",
                                   simdjson::error_message(error)));
    }
    Array array;
    if (root.get(array) != simdjson::SUCCESS) return read_object(root);
    if (input_.format == Format::senml || (any_envelope_ && is_senml(array))) return read_senml(array);
    for (const Element element : array) {
      if (Status status = read_object(element); !status.ok()) return status;
    }
    return {};
  }

 private:
  simdjson::error_code load(std::string_view json, Element& root) {
    // simdjson reads past the end of its input.
    padded_.resize(std::max(padded_.size(), json.size() + simdjson::SIMDJSON_PADDING));
    std::ranges::copy(json, padded_.begin());
    return dom_.parse(padded_.data(), json.size(), false).get(root);
  }

  Status read_object(Element element) {
    Object object;
    if (element.get(object) != simdjson::SUCCESS || object.size() == 0)
      return unsupported(R"(expected a JSON object of variables, such as {"temp": 71.3})");
    Draft& draft = drafts_->add();
    if (any_envelope_ && read_flat(object, draft.fields)) return {};
    draft.fields.clear();

    const Format envelope = envelope_of(element);
    if (!any_envelope_ && envelope != input_.format) {
      // With schemas.enable=false, Connect sends the payload alone.
      if (input_.format == Format::connect) return flatten(element, 0, draft.fields);
      return unsupported(fmt::format("not in the shape of input.format={}", name_of(input_.format)));
    }
    if (envelope == Format::connect) return read_connect(element, draft);
    if (envelope == Format::json) return flatten(element, 0, draft.fields);
    const auto batch = member<Array>(element, "metrics");
    if (!batch) return read_metric(element, envelope, draft);
    for (bool first = true; const Element metric : *batch) {
      if (Status status = read_metric(metric, envelope, std::exchange(first, false) ? draft : drafts_->add());
          !status.ok())
        return status;
    }
    return {};
  }

  static bool read_flat(Object object, Snapshot& fields) {
    for (auto entry = object.begin(), end = object.end(); entry != end; ++entry) {
      Field& field = fields.emplace_back();
      field.name = entry.key();
      if (const Element element = entry.value(); element.type() == Type::DOUBLE) {  // Most need no call.
        field.value = Value::number(element.get_double().value_unsafe());
      } else if (!read_scalar(entry.value(), field)) {
        return false;
      }
    }
    return true;
  }

  Status flatten(Element element, std::size_t depth, Snapshot& fields) {
    if (Status status = drafts_->admit_name(path_.name()); !status.ok()) return status;
    if (Field field; read_scalar(element, field)) {
      field.name = drafts_->keep(path_.name());
      fields.push_back(field);
      return {};
    }
    if (depth == limits_.nesting) return too_deep(limits_);
    Status status;
    const auto visit = [&](std::string_view step, Element child) {
      const std::size_t before = path_.enter(step);
      if (status.ok()) status = flatten(child, depth + 1, fields);
      path_.leave(before);
    };
    if (element.is_object()) {
      for (const auto [name, child] : Object(element)) visit(name, child);
    } else {
      for (std::size_t i = 0; const Element child : Array(element)) visit(std::to_string(i++), child);
    }
    return status;
  }

  Status read_connect(Element envelope, Draft& draft) {
    const Element payload = envelope["payload"].value_unsafe();
    if (!payload.is_object()) return unsupported("expected a Kafka Connect payload that is a struct");
    if (Status status = flatten(payload, 0, draft.fields); !status.ok()) return status;
    logical_.clear();
    find_logical_types(envelope["schema"].value_unsafe());
    std::ranges::sort(logical_, {}, &Logical::name);
    for (Field& field : draft.fields) {
      const auto found = std::ranges::lower_bound(logical_, field.name, {}, &Logical::name);
      if (found == logical_.end() || found->name != field.name) continue;
      if (!found->scale) {
        mark_as_timestamp(field, *drafts_);
      } else if (!field.text.empty()) {  // With decimal.format=NUMERIC it is a number already.
        namespace base64 = boost::beast::detail::base64;
        std::string bytes(field.text.size(), '\0');
        bytes.resize(base64::decode(bytes.data(), field.text.data(), field.text.size()).first);
        field = {field.name, decimal_from(bytes, *found->scale)};
      }
    }
    return {};
  }

  void find_logical_types(Element schema) {
    if (!drafts_->admit_name(path_.name()).ok()) return;  // No field has such a name.
    const std::string_view type = member<std::string_view>(schema, "name").value_or("");
    if (type == "org.apache.kafka.connect.data.Decimal") {
      Field scale{};
      if (Element given; schema["parameters"]["scale"].get(given) == simdjson::SUCCESS)
        read_scalar(given, scale);
      const double digits = scale.value.is_number() ? std::clamp(scale.value.as_number(), -300.0, 300.0) : 0;
      logical_.push_back({drafts_->keep(path_.name()), static_cast<std::int64_t>(digits)});
    } else if (type.ends_with("Timestamp")) {  // Connect's own, and Debezium's.
      logical_.push_back({drafts_->keep(path_.name()), std::nullopt});
    } else if (const auto fields = member<Array>(schema, "fields")) {
      for (const Element field : *fields) {
        const std::size_t before = path_.enter(member<std::string_view>(field, "field").value_or(""));
        find_logical_types(field);
        path_.leave(before);
      }
    }
  }

  Status read_metric(Element metric, Format envelope, Draft& draft) {
    const bool telegraf = envelope == Format::telegraf;
    const auto name = member<std::string_view>(metric, "name");
    const auto values = member<Element>(metric, telegraf ? "fields" : "value");
    if (!name || !values) return unsupported("expected a metric with a name and values");
    draft.measurement = *name;
    const std::size_t before = path_.enter(telegraf ? "" : "value");
    if (Status status = flatten(*values, 0, draft.fields); !status.ok()) return status;
    path_.leave(before);
    if (const auto tags = member<Object>(metric, telegraf ? "tags" : "labels")) {
      for (const auto [key, value] : *tags) {
        if (!value.is_string()) return unsupported(fmt::format("the tag {} is not text", in_quotes(key)));
        if (key != "__name__") draft.tags.push_back({key, value.get_string().value_unsafe()});
      }
    }
    if (const auto stamp = member<Element>(metric, "timestamp")) {
      Field field{};
      read_scalar(*stamp, field);
      draft.time = read_time(field, input_);
      if (!draft.time)
        return malformed(
            fmt::format("cannot read the timestamp {}; set input.time_format", in_quotes(field.text)));
    }
    return {};
  }

  // RFC 8428. Readings in a row that have one time make one draft.
  Status read_senml(Array pack) {
    std::string_view base_name;
    double base_time = 0;
    double base_value = 0;
    double base_sum = 0;
    const bool by_base_name = input_.system == "bn";
    Draft* draft = nullptr;
    for (std::pair<double, std::string_view> drafted; const Element entry : pack) {
      if (!entry.is_object()) return unsupported("expected a SenML pack: an array of objects");
      base_name = member<std::string_view>(entry, "bn").value_or(base_name);
      base_time = member<double>(entry, "bt").value_or(base_time);
      base_value = member<double>(entry, "bv").value_or(base_value);
      base_sum = member<double>(entry, "bs").value_or(base_sum);
      Field field{};
      if (const auto value = member<double>(entry, "v")) {
        field.value = Value::number(base_value + *value);
      } else if (const auto sum = member<double>(entry, "s")) {
        field.value = Value::number(base_sum + *sum);
      } else {
        std::optional<Element> other;
        for (const std::string_view key : {"vb", "vs", "v"})
          other = other ? other : member<Element>(entry, key);
        if (!other || !read_scalar(*other, field)) continue;  // Only base fields, or opaque data.
      }
      const std::string name = fmt::format("{}{}", by_base_name ? "" : base_name,
                                           member<std::string_view>(entry, "n").value_or(""));
      if (Status status = drafts_->admit_name(name); !status.ok()) return status;
      field.name = name.empty() ? "value" : drafts_->keep(name);

      const std::pair at{base_time + member<double>(entry, "t").value_or(0), by_base_name ? base_name : ""};
      if (std::exchange(drafted, at) != at || draft == nullptr) {
        draft = &drafts_->add();
        draft->time = time_from(at.first, 1);
        draft->counts_from_now = at.first < kRelativeSeconds;
        if (by_base_name) draft->tags.push_back({"bn", base_name});
      }
      draft->fields.push_back(field);
    }
    return {};
  }

  struct Logical {
    std::string_view name;
    std::optional<std::int64_t> scale;  // Of a decimal. A timestamp has none.
  };

  const InputSettings& input_;
  const Limits& limits_;
  bool any_envelope_;
  simdjson::dom::parser dom_;
  std::vector<char> padded_;
  Drafts* drafts_ = nullptr;
  Path path_;
  std::vector<Logical> logical_;
};

}  // namespace

std::unique_ptr<Parser> make_json_parser(const Settings& settings) {
  return std::make_unique<JsonParser>(settings);
}

}  // namespace shoal
