#include "stream/networks/publishing.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <map>
#include <utility>

#include "stream/kafka/consumer.h"
#include "stream/kafka/producer.h"
#include "stream/log.h"
#include "stream/networks/fleet.h"
#include "stream/networks/matrix_report.h"
#include "stream/workers.h"

namespace shoal {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr std::string_view kFleetKey = "fleet";  // One key, and so one partition.
constexpr auto kPollPatience = 50ms;
constexpr auto kQuiet = 2s;  // The last offsets may be a transaction's markers, which never arrive.

Clock::duration in_seconds(double seconds) {
  return std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(seconds));
}

KafkaSettings fleet_group(KafkaSettings kafka) {
  kafka.group += ".fleet";
  // The first profile may be what creates the topic.
  kafka.properties.try_emplace("topic.metadata.refresh.interval.ms", "10000");
  return kafka;
}

class FleetLoop {
 public:
  FleetLoop(const Settings& settings, const std::atomic<bool>& stop)
      : settings_(settings),
        stop_(stop),
        view_timer_(in_seconds(settings.published.fleet_seconds)),
        producer_(settings.kafka, {.too_large = [](const std::string& /*topic*/) { note_too_large(); }}),
        consumer_(
            fleet_group(settings.kafka), {settings.published.profiles_topic}, stop,
            {.assigned = [](const TopicPartition& /*source*/, const std::optional<Commit>& /*commit*/) {},
             .revoked =
                 [this](const TopicPartition& source) {
                   if (source == held_.source) held_ = {};
                 },
             .committed = [](const TopicPartition& /*source*/, const Commit& /*commit*/) {},
             .error = [] {}}) {}

  void run() {
    while (!stop_) {
      if (const std::optional<Incoming> message = consumer_.poll(kPollPatience)) take(*message);
      producer_.poll();
      // After a takeover, a view would lack systems until the backlog is read.
      held_.whole = held_.whole || (!held_.heard.empty() && (held_.next >= held_.backlog_end ||
                                                             Clock::now() - last_message_ > kQuiet));
      if (!held_.whole || !view_timer_.due()) continue;
      forget_the_silent();
      if (held_.changed) publish();
    }
  }

 private:
  struct Heard {
    Offset offset = 0;
    Clock::time_point time;
  };
  struct Held {
    TopicPartition source;
    Offset backlog_end = 0;
    Offset next = 0;
    bool whole = false;
    bool changed = false;
    Fleet fleet;
    std::map<std::string, Heard> heard;
  };

  static void note_too_large() {
    log(Level::error, "dropped a fleet view as too large; raise kafka.properties.message.max.bytes");
  }

  void take(const Incoming& message) {
    last_message_ = Clock::now();
    std::optional<Profile> profile = parse_profile(message.value.value_or(""));
    if (!profile) {
      if (complaint_timer_.due())
        log(Level::warning, fmt::format("{} holds a message that is no profile", message.topic));
      return;
    }
    if (TopicPartition source{std::string(message.topic), message.partition}; source != held_.source) {
      held_.backlog_end = consumer_.end_of(source).value_or(0);
      held_.source = std::move(source);
    }
    held_.next = message.offset + 1;
    const std::string system = profile->system;
    if (held_.fleet.update(std::move(*profile))) {
      held_.heard[system] = {message.offset, last_message_};
      held_.changed = true;
    } else if (complaint_timer_.due()) {
      log(Level::error, fmt::format("the fleet view holds at most {}, so it leaves out {}",
                                    counted(kMaxPopulations, "system"), in_quotes(system)));
    }
  }

  void forget_the_silent() {
    std::erase_if(held_.heard, [&](const auto& entry) {
      if (Clock::now() - entry.second.time < in_seconds(settings_.published.forget_seconds)) return false;
      held_.fleet.forget(entry.first);
      held_.changed = true;
      return true;
    });
  }

  void publish() {
    const FleetView view = held_.fleet.view(settings_.populations.threshold, [&](std::string_view, double) {
      if (stop_) throw Cancelled();
    });
    const Producer::Sent sent =
        producer_.send({settings_.published.fleet_topic, std::string(kFleetKey), to_json(view), {}});
    if (sent == Producer::Sent::too_large) note_too_large();
    held_.changed = sent == Producer::Sent::queue_full;
    // The next holder starts at the oldest profile that is still current.
    Offset oldest = held_.next;
    for (const auto& [system, heard] : held_.heard) oldest = std::min(oldest, heard.offset);
    if (!consumer_.committing()) consumer_.commit({{held_.source, {oldest, ""}}});
  }

  const Settings& settings_;
  const std::atomic<bool>& stop_;
  Throttle view_timer_;
  Throttle complaint_timer_{60s};
  Clock::time_point last_message_;
  Held held_;
  Producer producer_;
  Consumer consumer_;
};

}  // namespace

std::vector<Outgoing> network_messages(const std::string& system, const RawWindow& window,
                                       const Settings& settings, Workplace& place) {
  const PublishedNetworks& wanted = settings.published;
  const auto matrix = [&](Measure measure) {
    return to_json(make_matrix(system, window, measure, settings, place));
  };
  std::vector<Outgoing> messages;
  if (wanted.mi) messages.push_back({wanted.mi_topic, system, matrix(Measure::mi), {}});
  if (wanted.te) messages.push_back({wanted.te_topic, system, matrix(Measure::te), {}});
  if (wanted.fleet) {
    messages.push_back({wanted.profiles_topic,
                        std::string(kFleetKey),
                        to_json(make_profile(system, window, settings.populations.ignore)),
                        {}});
  }
  return messages;
}

FleetPublisher::FleetPublisher(const Settings& settings) {
  if (!settings.published.fleet) return;
  thread_ = std::thread([this, &settings] {
    try {
      FleetLoop(settings, stop_).run();
    } catch (...) {
      error_ = std::current_exception();
      failed_ = true;
    }
  });
}

FleetPublisher::~FleetPublisher() {
  stop_ = true;
  if (thread_.joinable()) thread_.join();
}

void FleetPublisher::check() const {
  if (failed_) std::rethrow_exception(error_);
}

}  // namespace shoal
