#include <librdkafka/rdkafka.h>
#include <librdkafka/rdkafka_mock.h>

#include <csignal>
#include <list>

#include "stream/kafka/embedded_broker.h"
#include "stream/kafka/producer.h"
#include "tests/end_to_end/outside.h"
#include "tests/support/catch.h"
#include "tests/support/rows.h"

namespace shoal::testing {
namespace {

Words with_settings(Words arguments, const Words& settings) {
  for (const std::string& setting : settings) arguments.insert(arguments.end(), {"--set", setting});
  return arguments;
}

struct Kafka {
  EmbeddedBroker broker;
  Producer producer{{.brokers = broker.address(), .properties = {{"message.max.bytes", "3000000"}}}, {}};

  Kafka() {
    for (const char* topic : {"shoal.snapshots", "shoal.reports", "shoal.rejects"})
      broker.create_topic(topic, 1);
  }

  void send(const std::string& key, const std::optional<std::string>& value) {
    REQUIRE(producer.send({"shoal.snapshots", key, value, {}}) == Producer::Sent::yes);
  }

  void send(const std::string& key, const Rows& rows, std::size_t first, std::size_t end) {
    for (std::size_t row = first; row < end; ++row) send(key, rows.json[row]);
    producer.flush(std::chrono::seconds(60));
  }

  Words reports(const std::string& key) const {
    Words values;
    for (const Stored& report : read_topic(broker.address(), "shoal.reports")) {
      if (report.key == key) values.push_back(report.value);
    }
    return values;
  }
};

struct Server : Process {
  int port = 0;

  Server(const Kafka& kafka, const Words& settings)
      : Process(with_settings(with_settings({"serve"}, settings),
                              {"kafka.brokers=" + kafka.broker.address(), "http.listen=127.0.0.1:0",
                               // The built-in broker makes a new member wait for most of the session.
                               "kafka.properties={session.timeout.ms: 5000, heartbeat.interval.ms: 300}"})) {
    const std::string lead = "http://127.0.0.1:";
    REQUIRE(eventually([&] { return errors().find("/metrics") != std::string::npos; }));
    port = std::stoi(errors().substr(errors().find(lead) + lead.size()));
  }

  std::string get(const std::string& path) const {
    return Connection(port).exchange("GET " + path + " HTTP/1.1\r\n\r\n");
  }
  bool comes_to_answer(const std::string& path, const std::string& text) const {
    return eventually([&] { return get(path).find(text) != std::string::npos; });
  }
  bool comes_to_show(const std::string& sample) const {
    return comes_to_answer("/metrics", '\n' + sample + '\n');
  }
  int stop() {
    signal(SIGTERM);
    const int status = wait();
    UNSCOPED_INFO(errors());
    return status;
  }
};

Words analyze(const std::string& system, const Rows& rows, const Words& settings) {
  const Scratch scratch;
  Process shoal(with_settings({"analyze", scratch.write(system + ".csv", rows.csv)}, settings));
  REQUIRE(shoal.wait() == 0);
  return lines_of(shoal.output());
}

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

  CHECK(kafka.reports("east") == analyze("east", east, settings));
  CHECK(kafka.reports("west") == analyze("west", west, settings));
  const std::vector<Stored> rejects = read_topic(kafka.broker.address(), "shoal.rejects");
  REQUIRE(rejects.size() == 3);
  CHECK(rejects[0].key == "east");
  CHECK(rejects[0].value == R"({"v2": 1, "v1)");
  CHECK_THAT(rejects[0].headers.at("shoal.reason"), ContainsSubstring("not valid JSON"));
  CHECK(rejects[1].headers.at("shoal.offset") == "1");
  CHECK(rejects[2].headers.at("shoal.truncated") == "true");
}

TEST_CASE("each window's networks are published, and the fleet view outlives its replica") {
  const Words settings{"window.size=200", "window.hop=200", "network.max_bins=4",
                       "publish={mi: true, te: true, fleet: true, fleet_seconds: 0.1}"};
  Kafka kafka;
  for (const char* topic : {"shoal.mi", "shoal.te", "shoal.fleet"}) kafka.broker.create_topic(topic, 1);
  kafka.broker.create_topic("shoal.profiles", 3);
  const auto fleet_comes_to_hold = [&](const Words& systems) {
    return eventually([&] {
      const std::vector<Stored> views = read_topic(kafka.broker.address(), "shoal.fleet");
      return !views.empty() && std::ranges::all_of(systems, [&](const std::string& system) {
        return views.back().value.find(R"({"name":")" + system) != std::string::npos;
      });
    });
  };
  const Rows east(200, 1);
  kafka.send("east", east, 0, 200);
  kafka.send("west", Rows(200, 2), 0, 200);
  Server first(kafka, settings);
  CHECK(fleet_comes_to_hold({"east", "west"}));
  REQUIRE(first.stop() == 0);

  const Scratch scratch;
  for (const std::string measure : {"mi", "te"}) {
    Process shoal(
        with_settings({"matrix", scratch.write("east.csv", east.csv), "--measure", measure}, settings));
    REQUIRE(shoal.wait() == 0);
    CHECK(read_topic(kafka.broker.address(), "shoal." + measure).at(0).value + '\n' == shoal.output());
  }

  // This one never makes a window of the first two.
  kafka.send("north", Rows(200, 3), 0, 200);
  Server second(kafka, settings);
  CHECK(fleet_comes_to_hold({"east", "north", "west"}));
  CHECK(second.stop() == 0);
}

TEST_CASE("after a restart and an outage, the reports are those of one unbroken run") {
  // Bin edges are chosen afresh after a restart, so only codings without them replay to the letter.
  const Words settings{"window.size=200", "window.hop=100", "coding={method: trend, dead_band: 0}"};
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
  CHECK(second.comes_to_show("shoal_replayed_messages_total 152"));  // From snapshot 299, and the junk.

  rd_kafka_mock_broker_set_down(kafka.broker.cluster(), 1);
  CHECK(second.comes_to_answer("/readyz", "HTTP/1.1 503"));
  CHECK(second.get("/healthz").starts_with("HTTP/1.1 200"));
  rd_kafka_mock_broker_set_up(kafka.broker.cluster(), 1);
  CHECK(second.comes_to_answer("/readyz", "HTTP/1.1 200"));

  kafka.send("east", rows, 650, 900);
  const Words expected = analyze("east", rows, settings);
  CHECK(eventually([&] { return kafka.reports("east").back() == expected.back(); }));
  Words published = kafka.reports("east");
  CHECK(Words(published.begin(), published.begin() + 5) == Words(expected.begin(), expected.begin() + 5));
  // The outage may have cost the membership before the last commit, which repeats reports.
  std::ranges::sort(published);
  published.erase(std::ranges::unique(published).begin(), published.end());
  CHECK(std::ranges::is_permutation(published, expected));
  CHECK(read_topic(kafka.broker.address(), "shoal.rejects").size() == 1);

  rd_kafka_mock_broker_set_down(kafka.broker.cluster(), 1);
  CHECK(second.stop() == 0);
}

TEST_CASE("a report that the broker refuses is not committed") {
  const Words settings{"window.size=100", "window.hop=100"};
  const Rows rows(100, 4);
  Kafka kafka;
  kafka.send("east", rows, 0, 100);
  const std::int16_t produce_request = 0;
  const rd_kafka_resp_err_t refusal = RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED;
  rd_kafka_mock_push_request_errors_array(kafka.broker.cluster(), produce_request, 1, &refusal);
  Server refused(kafka, settings);
  CHECK(refused.wait() == 1);
  CHECK_THAT(refused.errors(), ContainsSubstring("cannot publish to shoal.reports"));

  Server next(kafka, settings);
  CHECK(next.comes_to_show("shoal_reports_total 1"));
  CHECK(next.stop() == 0);
  CHECK(kafka.reports("east") == analyze("east", rows, settings));
}

TEST_CASE("one system's search that is too large stops no other, and a long analysis delays no stop") {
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
  kafka.producer.flush(std::chrono::seconds(60));

  Server server(kafka, {"window.size=300", "window.hop=2", "threads=1", "backend=cpu",
                        "structure={search: bounded, max_size: 5, alpha: 0.001}"});
  CHECK(server.comes_to_show("shoal_analysis_failures_total 1"));
  CHECK(server.comes_to_answer("/metrics", R"(shoal_groups{partition="0",system="narrow")"));
  CHECK(server.comes_to_show("shoal_input_paused 1"));
  CHECK_THAT(server.get("/metrics"), ContainsSubstring("\nshoal_analyses_pending 2\n"));
  CHECK(server.stop() == 0);  // With a backlog of messages already fetched.
  CHECK(kafka.reports("narrow").size() == 1);
  CHECK_THAT(server.errors(), ContainsSubstring(R"(no report for system "wide")"));
}

}  // namespace
}  // namespace shoal::testing
