#pragma once

#include <fmt/chrono.h>
#include <fmt/core.h>

#include <array>
#include <bit>
#include <functional>
#include <string>
#include <vector>

#include "config/settings.h"
#include "stream/decode/bytes.h"

// One table, as each kind of producer would send it.
namespace shoal::testing {

struct Table {
  static constexpr std::int64_t kStart = 1'700'000'000;  // Rows are a second apart.
  std::vector<std::string> names;
  std::vector<std::vector<double>> rows;
};

using Messages = std::vector<std::string>;

struct Writer {
  const char* label;
  Format format;
  bool single_readings;
  std::string prefix;  // That the variables' names gain.
  // The messages for one row. A field or tag `site` says "east".
  std::function<Messages(const Table&, std::size_t row)> write;
};

inline std::int64_t seconds_of(std::size_t row) { return Table::kStart + static_cast<std::int64_t>(row); }
inline std::string date_of(std::size_t row) { return fmt::format("{:%FT%TZ}", fmt::gmtime(seconds_of(row))); }

// In `pattern`, {0} is a variable's name, {1} its value, {2} the time in seconds and {3} as a date.
inline Messages each(const Table& table, std::size_t row, const char* pattern) {
  Messages parts;
  for (std::size_t i = 0; i < table.names.size(); ++i)
    parts.push_back(fmt::format(fmt::runtime(pattern), table.names[i], table.rows[row][i], seconds_of(row),
                                date_of(row)));
  return parts;
}

inline std::string all(const Table& table, std::size_t row, const char* pattern) {
  std::string joined;
  for (const std::string& part : each(table, row, pattern)) joined += (joined.empty() ? "" : ",") + part;
  return joined;
}

inline std::string avro_schema_of(const Table& table) {
  return R"({"type":"record","name":"Row","fields":[{"name":"site","type":"string"},)"
         R"({"name":"taken","type":{"type":"long","logicalType":"timestamp-millis"}},)" +
         all(table, 0, R"({{"name":"{0}","type":["null","double"]}})") + "]}";
}

inline std::string framed(char schema_id, const std::string& body) {
  return std::string(4, '\0') + schema_id + body;
}

inline std::string avro_row(const Table& table, std::size_t row) {
  std::string body;
  append_text(body, "east");
  append_integer(body, 1000 * seconds_of(row));
  for (const double value : table.rows[row]) {
    append_integer(body, 1);
    body.append(std::bit_cast<std::array<char, sizeof value>>(value).data(), sizeof value);
  }
  return body;
}

inline std::vector<Writer> writers() {
  const auto readings = [](const char* pattern) {
    return [pattern](const Table& table, std::size_t row) { return each(table, row, pattern); };
  };
  // Here {0} and {1} are the variables written each way, {2} and {3} the time.
  const auto whole = [](const char* pattern, const char* first, const char* second = "") {
    return [=](const Table& table, std::size_t row) {
      return Messages{fmt::format(fmt::runtime(pattern), all(table, row, first), all(table, row, second),
                                  seconds_of(row), date_of(row))};
    };
  };
  constexpr const char* kMember = R"("{0}":{1})";
  return {
      {"flat", Format::json, false, "", whole(R"({{"site":"east","ts":{2}000,{0}}})", kMember)},
      {"nested", Format::json, false, "plc.io.",
       whole(R"({{"site":"east","time":"{3}","plc":{{"io":{{{0}}}}}}})", kMember)},
      {"long", Format::json, true, "",
       readings(R"({{"site":"east","sensor":"{0}","value":{1},"time":"{3}"}})")},
      {"connect", Format::connect, false, "",
       whole(R"({{"schema":{{"type":"struct","fields":[{1},{{"field":"site","type":"string"}},)"
             R"({{"field":"taken","type":"int64","name":"org.apache.kafka.connect.data.Timestamp"}}]}},)"
             R"("payload":{{"site":"east","taken":{2}000,{0}}}}})",
             kMember, R"({{"field":"{0}","type":"double","optional":true}})")},
      {"telegraf", Format::telegraf, false, "plc.",
       whole(R"({{"fields":{{{0}}},"name":"plc","tags":{{"site":"east"}},"timestamp":{2}}})", kMember)},
      {"influx", Format::influx, true, "", readings("{0},site=east value={1} {2}000000000")},
      {"prometheus", Format::prometheus, true, "",
       readings(
           R"({{"timestamp":"{3}","value":"{1}","name":"{0}","labels":{{"__name__":"{0}","site":"east"}}}})")},
      {"senml", Format::senml, false, "",
       whole(R"([{{"bt":{2},"n":"site","vs":"east"}},{0}])", R"({{"n":"{0}","v":{1}}})")},
      {"csv", Format::csv, false, "", whole("site,time,{0}\neast,{3},{1}", "{0}", "{1}")},
      {"avro", Format::avro, false, "",
       [](const Table& table, std::size_t row) { return Messages{framed(1, avro_row(table, row))}; }},
  };
}

}  // namespace shoal::testing
