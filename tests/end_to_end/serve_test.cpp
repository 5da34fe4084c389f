#include <librdkafka/rdkafka.h>
#include <librdkafka/rdkafka_mock.h>

#include <atomic>
#include <csignal>
#include <list>

#include "stream/daemon/http_server.h"
#include "stream/kafka/embedded_broker.h"
#include "stream/kafka/producer.h"
#include "tests/end_to_end/replica.h"
#include "tests/support/catch.h"
#include "tests/support/rows.h"

namespace shoal::testing {
namespace {

struct Kafka {
  EmbeddedBroker broker;
  Producer producer{{.brokers = broker.address(), .properties = {{"message.max.bytes", "3000000"}}}, {}};

  Kafka() {
    for (const char* topic : {"shoal.snapshots", "shoal.reports", "shoal.events", "shoal.rejects"})
      broker.create_topic(topic, 1);
  }

  void send(const std::string& key, const std::optional<std::string>& value) {
    REQUIRE(producer.send({"shoal.snapshots", key, value, {}}) == Producer::Sent::yes);
  }

  void send(const std::string& key, const Rows& rows, std::size_t first, std::size_t end) {
    for (std::size_t row = first; row < end; ++row) send(key, rows.json[row]);
    producer.flush(std::chrono::seconds(60));
  }

  Words reports(const std::string& key) const { return by_key(broker.address(), "shoal.reports")[key]; }
};

struct Server : Replica {
  Server(const Kafka& kafka, const Words& settings) : Replica(kafka.broker.address(), settings) {}
};

TEST_CASE("interleaved systems give their files' reports, and junk goes to the rejects") {
  const Words settings{"window.size=200", "window.hop=100"};
  const Rows east(500, 1);
  const Rows west(500, 2);
  Kafka kafka;
  kafka.send("east", R"({"v2": 1, "v1)");
  kafka.send("west", std::nullopt);
  kafka.send("west", std::string(1'200'000, ' '));
  for (std::size_t row = 0; row < 500; ++row) {
    kafka.send("east", east.json[row]);
    kafka.send("west", west.json[row]);
  }
  kafka.send("slow", east, 0, 50);

  Server server(kafka, settings);
  CHECK(server.comes_to_show("shoal_reports_total 8"));
  CHECK(server.comes_to_show("shoal_snapshots_total 1050"));
  CHECK(server.comes_to_show(R"(shoal_rejects_total{cause="malformed"} 1)"));
  CHECK(server.comes_to_show(R"(shoal_consumer_lag_messages{partition="0",topic="shoal.snapshots"} 0)"));
  CHECK(server.comes_to_show(
      R"(shoal_warmup_ratio{partition="0",system="slow",topic="shoal.snapshots"} 0.25)"));
  CHECK(server.comes_to_show(R"(shoal_groups{partition="0",system="east",topic="shoal.snapshots"} 2)"));
  {
    std::list<Connection> idle;
    for (int i = 0; i < 200; ++i) idle.emplace_back(server.port);
    CHECK(Connection(server.port).exchange("GET /" + std::string(20'000, 'x')).empty());
    CHECK(Connection(server.port).exchange("POST /metrics HTTP/1.1\r\n\r\n").starts_with("HTTP/1.1 405"));
    CHECK(server.get("/healthz?x=1").starts_with("HTTP/1.1 200"));
    CHECK(server.get("/nothing").starts_with("HTTP/1.1 404"));
  }
  REQUIRE(server.stop() == 0);

  CHECK(undated(kafka.reports("east")) == analyze("east", east, settings));
  CHECK(undated(kafka.reports("west")) == analyze("west", west, settings));
  CHECK_THAT(kafka.reports("east").at(0), ContainsSubstring(R"("last_at":"20)"));
  const std::vector<Stored> rejects = read_topic(kafka.broker.address(), "shoal.rejects");
  REQUIRE(rejects.size() == 3);
  CHECK(rejects[0].key == "east");
  CHECK(rejects[0].value == R"({"v2": 1, "v1)");
  CHECK_THAT(rejects[0].headers.at("shoal.reason"), ContainsSubstring("not valid JSON"));
  CHECK(rejects[1].headers.at("shoal.offset") == "1");
  CHECK(rejects[2].headers.at("shoal.truncated") == "true");
}

TEST_CASE("after a restart and an outage, the reports are those of one unbroken run") {
  const Words settings{"window.size=200", "window.hop=100"};
  const Rows rows(900, 3);
  Kafka kafka;
  kafka.send("east", rows, 0, 420);
  kafka.send("east", "junk");
  kafka.send("east", rows, 420, 450);
  {
    Server first(kafka, settings);
    REQUIRE(first.comes_to_show("shoal_snapshots_total 450"));
    REQUIRE(first.comes_to_show("shoal_reports_total 3"));
    REQUIRE(first.stop() == 0);
  }
  Server second(kafka, settings);
  kafka.send("east", rows, 450, 650);
  REQUIRE(second.comes_to_show("shoal_reports_total 2"));

  rd_kafka_mock_broker_set_down(kafka.broker.cluster(), 1);
  CHECK(second.comes_to_answer("/readyz", "HTTP/1.1 503"));
  CHECK(second.get("/healthz").starts_with("HTTP/1.1 200"));
  rd_kafka_mock_broker_set_up(kafka.broker.cluster(), 1);
  CHECK(second.comes_to_answer("/readyz", "HTTP/1.1 200"));

  kafka.send("east", rows, 650, 900);
  CHECK(second.comes_to_show("shoal_reports_total 5"));
  CHECK(undated(kafka.reports("east")) == analyze("east", rows, settings));
  CHECK(read_topic(kafka.broker.address(), "shoal.rejects").size() == 1);

  rd_kafka_mock_broker_set_down(kafka.broker.cluster(), 1);
  CHECK(second.stop() == 0);
}

TEST_CASE("an outage of the schema registry is waited out, and rejects nothing") {
  setenv("no_proxy", "127.0.0.1", 1);
  std::atomic<bool> up = false;
  const HttpServer registry({"127.0.0.1", 0}, [&](const HttpRequest& /*request*/) {
    const std::string schema =
        R"({"schema":"{\"type\":\"record\",\"name\":\"R\",\"fields\":[{\"name\":\"a\",\"type\":\"long\"}]}"})";
    return up ? HttpReply{.body = schema} : HttpReply{503, ""};
  });
  Kafka kafka;
  // More than the daemon holds back, so that it must pause and come back to the right offset.
  for (int row = 0; row < 10'000; ++row)
    kafka.send("east", std::string("\0\0\0\0\1", 5) + static_cast<char>(2 * (row % 7)));
  kafka.producer.flush(std::chrono::seconds(60));

  Server server(kafka, {"input.format=avro", "window.hop=9000",
                        "input.registry=http://user:hunter2@" + to_string(registry.address())});
  CHECK(server.comes_to_show("shoal_waiting_for_schema 1"));
  CHECK(server.comes_to_answer("/readyz", "schema registry answers HTTP 503"));
  CHECK(server.metric(R"(shoal_consumer_lag_messages{partition="0",topic="shoal.snapshots"})") == 10'000);
  CHECK_THAT(server.errors() + server.get("/readyz"), !ContainsSubstring("hunter2"));
  up = true;
  CHECK(server.comes_to_show("shoal_reports_total 2"));
  CHECK(server.metric("shoal_snapshots_total") == 10'000);
  CHECK(server.stop() == 0);
  CHECK(read_topic(kafka.broker.address(), "shoal.rejects").empty());
}

TEST_CASE("one system's search that is too large stops no other, and a long analysis delays no incident or stop") {
  const auto system_of = [](int width, unsigned seed) {
    std::mt19937 random(seed);
    std::string json;
    for (int v = 0; v < width; ++v) json += fmt::format("{}\"v{}\":{}", v == 0 ? '{' : ',', v, random() % 3);
    return json + '}';
  };
  Kafka kafka;
  for (unsigned row = 0; row < 300; ++row) kafka.send("wide", system_of(300, row));
  for (unsigned row = 0; row < 300; ++row) kafka.send("narrow", system_of(3, row));
  for (unsigned row = 0; row < 6000; ++row) kafka.send("slow", system_of(36, row));
  for (unsigned row = 0; row < 10; ++row) kafka.send("slow", R"({"v1": 800})");
  kafka.producer.flush(std::chrono::seconds(60));

  Server server(kafka, {"window.size=300", "window.hop=2", "threads=1", "backend=cpu",
                        "structure={search: bounded, max_size: 5, alpha: 0.001}"});
  CHECK(server.comes_to_show("shoal_analysis_failures_total 1"));
  CHECK(server.comes_to_answer("/metrics", R"(shoal_groups{partition="0",system="narrow")"));
  CHECK(server.comes_to_show(R"(shoal_events_total{type="incident_opened"} 1)"));
  CHECK(server.metric("shoal_reports_total") < 1000);  // Of nearly 3,000.
  CHECK(server.stop() == 0);
  CHECK(kafka.reports("narrow").size() == 1);
  CHECK_THAT(server.errors(), ContainsSubstring(R"(no report for system "wide")"));
}

}  // namespace
}  // namespace shoal::testing
