#include <list>
#include <nlohmann/json.hpp>

#include "stream/kafka/embedded_broker.h"
#include "stream/kafka/producer.h"
#include "tests/end_to_end/replica.h"
#include "tests/support/catch.h"
#include "tests/support/formats.h"

namespace shoal::testing {
namespace {

using Json = nlohmann::json;

constexpr std::size_t kWindow = 400;
constexpr std::size_t kLateness = 10;  // The default, in intervals: far less than the backlog.

Json report_of(const Words& arguments) {
  Process shoal(arguments);
  REQUIRE(shoal.wait() == 0);
  return Json::parse(lines_of(shoal.output()).at(0));
}

// With their figures, and the names that the plant gave.
Json groups_of(const Json& report, const std::string& prefix = "") {
  std::string text = report.at("groups").dump();
  for (std::size_t at = 0; !prefix.empty() && (at = text.find(prefix, at)) != std::string::npos;)
    text.erase(at, prefix.size());
  return Json::parse(text);
}

TEST_CASE("one plant gives the same groups in every format, from a file and spread over a topic") {
  const Scratch scratch;
  Process simulation({"simulate", "plant", "--snapshots", std::to_string(kWindow), "--json"});
  REQUIRE(simulation.wait() == 0);
  Table table;
  for (const std::string& line : lines_of(simulation.output())) {
    const Json row = Json::parse(line);
    table.rows.emplace_back();
    for (const auto& [name, value] : row.items()) {
      if (table.rows.size() == 1) table.names.push_back(name);
      table.rows.back().push_back(value.is_string()    ? value == "open"
                                  : value.is_boolean() ? value == true
                                                       : value.get<double>());
    }
  }
  std::string plain = all(table, 0, "{0}");
  for (std::size_t row = 0; row < kWindow; ++row) plain += '\n' + all(table, row, "{1}");
  const Json expected = groups_of(report_of({"analyze", scratch.write("plant.csv", plain)}));
  REQUIRE(expected.size() >= 4);
  table.rows.resize(2 * kWindow, table.rows.back());

  EmbeddedBroker broker;
  Producer producer({.brokers = broker.address(), .properties = {}}, {});
  const auto send = [&](const Writer& writer, std::size_t first, std::size_t end) {
    std::string content;
    for (std::size_t row = first; row < end; ++row) {
      for (const std::string& message : writer.write(table, row)) {
        const auto partition = static_cast<std::int32_t>(producer.sent() % 3);
        REQUIRE(producer.send({writer.label, "", message, {}, partition}) == Producer::Sent::yes);
        content += message + '\n';
      }
    }
    producer.flush(std::chrono::seconds(60));
    return content;
  };

  const std::vector<Writer> formats = writers();
  std::list<Replica> replicas;
  for (const Writer& writer : formats) {
    INFO(writer.label);
    const std::string label = writer.label;
    const Words settings{fmt::format("input.format={}", name_of(writer.format)),
                         "input.schema=" + scratch.write("row.avsc", avro_schema_of(table)),
                         "input.system=site", "input.interval=1s",

                         fmt::format("window={{size: {}, hop: 10000}}", kWindow)};
    broker.create_topic(label, 3);
    const std::string file = scratch.write(label, send(writer, 0, kWindow));
    CHECK(groups_of(report_of(with_settings({"analyze", file}, settings)), writer.prefix) == expected);
    replicas.emplace_back(broker.address(), settings + Words{"kafka.group=" + label, "input.topics=" + label,
                                                             "output.reports=" + label + ".reports"});
  }
  // Only later readings show that the window's last interval is over.
  for (auto replica = replicas.begin(); const Writer& writer : formats) {
    const std::size_t records = kWindow * (writer.single_readings ? table.names.size() : 1);
    REQUIRE((replica++)->comes_to_show(fmt::format("shoal_rekeyed_records_total {}", records)));
    send(writer, kWindow + kLateness, kWindow + kLateness + 40);
  }
  for (auto replica = replicas.begin(); const Writer& writer : formats) {
    INFO(writer.label);
    REQUIRE((replica++)->comes_to_show("shoal_reports_total 1"));
    Words reports;
    REQUIRE(eventually([&] {
      return !(reports = by_key(broker.address(), std::string(writer.label) + ".reports")["east"]).empty();
    }));
    CHECK(groups_of(Json::parse(reports.front()), writer.prefix) == expected);
  }
}

}  // namespace
}  // namespace shoal::testing
