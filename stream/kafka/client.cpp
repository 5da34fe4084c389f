#include "stream/kafka/client.h"

#include <fmt/core.h>
#include <librdkafka/rdkafka.h>
#include <syslog.h>

#include <array>
#include <utility>

#include "stream/kafka/message.h"

namespace shoal {
namespace {

using Properties = std::map<std::string, std::string>;
using Conf = std::unique_ptr<rd_kafka_conf_t, decltype(&rd_kafka_conf_destroy)>;
using ErrorText = std::array<char, 512>;

constexpr std::chrono::seconds kLogPeriod{30};
constexpr int kProbeMs = 200;

Properties defaults_for(Client::Kind kind, const KafkaSettings& settings) {
  Properties properties{{"bootstrap.servers", settings.brokers}, {"client.id", "shoal"}};
  if (kind == Client::Kind::producer) {
    properties.insert({{"enable.idempotence", "true"},       // Keeps reports in order through retries.
                       {"message.timeout.ms", "0"},          // Waits out an outage.
                       {"partitioner", "murmur2_random"}});  // As Java's clients place a key.
  } else {
    properties.insert({{"group.id", settings.group},
                       {"enable.auto.commit", "false"},
                       {"auto.offset.reset", "earliest"},
                       {"partition.assignment.strategy", "cooperative-sticky"},
                       {"topic.metadata.refresh.interval.ms", "10000"},  // Soon finds a topic made later.
                       // A full queue stalls fetching for a second, so let only its size in bytes bound it.
                       {"queued.min.messages", "1000000"}});
  }
  return properties;
}

void refuse_if_reserved(const std::string& name) {
  const Properties reserved{
      {"bootstrap.servers", "use kafka.brokers"},
      {"metadata.broker.list", "use kafka.brokers"},
      {"group.id", "use kafka.group"},
      {"enable.auto.commit", "shoal commits offsets itself, once their reports are published"},
      {"delivery.report.only.error", "shoal needs to hear of every delivery"},
      {"transactional.id", "shoal does not use transactions"}};
  if (const auto found = reserved.find(name); found != reserved.end()) {
    throw SettingsError(fmt::format("kafka.properties.{}: {}", name, found->second));
  }
}

void set_property(rd_kafka_conf_t* conf, const std::string& name, const std::string& value) {
  ErrorText text{};
  if (rd_kafka_conf_set(conf, name.c_str(), value.c_str(), text.data(), text.size()) == RD_KAFKA_CONF_OK)
    return;
  // librdkafka quotes the value, which may be a secret set under the wrong name.
  std::string problem = text.data();
  if (!value.empty() && problem.starts_with("Invalid value"))
    problem = "librdkafka does not accept this value";
  throw SettingsError(fmt::format("kafka.properties.{}: {}", name, problem));
}

Conf make_conf(Client::Kind kind, const KafkaSettings& settings) {
  Conf conf(rd_kafka_conf_new(), rd_kafka_conf_destroy);
  for (const auto& [name, value] : defaults_for(kind, settings)) set_property(conf.get(), name, value);
  for (const auto& [name, value] : settings.properties) {
    refuse_if_reserved(name);
    set_property(conf.get(), name, value);
  }
  return conf;
}

void forward_log(const rd_kafka_t* /*handle*/, int level, const char* facility, const char* message) {
  const std::string_view text = message;
  // Connection failures come again as errors. Both clients are given all of the user's properties.
  if (std::string_view(facility) == "FAIL" ||
      text.find("property and will be ignored") != std::string_view::npos) {
    return;
  }
  log(level <= LOG_WARNING ? Level::warning : Level::info, fmt::format("kafka: {}", text));
}

}  // namespace

void check_kafka_settings(const KafkaSettings& settings) { make_conf(Client::Kind::consumer, settings); }

Client::Client(Kind kind, const KafkaSettings& settings, void* owner,
               const std::function<void(rd_kafka_conf_s*)>& prepare, std::function<void()> on_error)
    : owner_(owner), on_error_(std::move(on_error)) {
  Conf conf = make_conf(kind, settings);
  rd_kafka_conf_set_opaque(conf.get(), this);
  rd_kafka_conf_set_log_cb(conf.get(), forward_log);
  rd_kafka_conf_set_error_cb(conf.get(),
                             [](rd_kafka_t* /*handle*/, int code, const char* detail, void* self) {
                               static_cast<Client*>(self)->note_error(code, detail);
                             });
  prepare(conf.get());
  ErrorText text{};
  handle_ = rd_kafka_new(kind == Kind::consumer ? RD_KAFKA_CONSUMER : RD_KAFKA_PRODUCER, conf.get(),
                         text.data(), text.size());
  if (handle_ == nullptr) throw SettingsError(fmt::format("kafka.properties: {}", text.data()));
  std::ignore = conf.release();  // The handle owns it now.
}

Client::~Client() {
  if (handle_ != nullptr) rd_kafka_destroy_flags(handle_, RD_KAFKA_DESTROY_F_NO_CONSUMER_CLOSE);
}

void Client::note_error(int code, const std::string& detail) {
  brokers_down_ = brokers_down_ || code == RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN;
  on_error_();
  if (logged_.try_emplace(code, kLogPeriod).first->second.due()) log(Level::warning, "kafka: " + detail);
}

void Client::check_alive() const {
  ErrorText text{};
  if (rd_kafka_fatal_error(handle_, text.data(), text.size()) != RD_KAFKA_RESP_ERR_NO_ERROR) {
    throw KafkaError(fmt::format("kafka: {}", text.data()));
  }
}

bool Client::connected() {
  const rd_kafka_metadata_t* metadata = nullptr;
  if (brokers_down_ &&
      rd_kafka_metadata(handle_, 0, nullptr, &metadata, kProbeMs) == RD_KAFKA_RESP_ERR_NO_ERROR) {
    rd_kafka_metadata_destroy(metadata);
    brokers_down_ = false;
  }
  return !brokers_down_;
}

}  // namespace shoal
