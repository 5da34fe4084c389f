#include "stream/daemon/publisher.h"

#include <fmt/core.h>

#include <utility>

namespace shoal {
namespace {

constexpr std::size_t kTruncatedBytes = 256;

}  // namespace

Publisher::Publisher(const Settings& settings, Metrics& metrics, std::function<void(const Report&)> on_report)
    : topics_(settings.output),
      metrics_(metrics),
      on_report_(std::move(on_report)),
      producer_(
          settings.kafka,
          {.error = [&metrics] { metrics.add(Tally::kafka_errors); },
           .too_large = [this](const std::string& topic) { note_too_large("a message for " + topic); }}) {}

void Publisher::publish(Partition& partition) {
  partition.drain([&](const Partition::Output& output) {
    const auto* reject = std::get_if<Reject>(&output);
    return reject != nullptr ? send(partition.source(), *reject)
                             : send(*std::get<std::shared_ptr<Analysis>>(output));
  });
}

bool Publisher::send(const TopicPartition& source, const Reject& reject) {
  Outgoing message{.topic = topics_.rejects,
                   .key = reject.key,
                   .value = reject.value,
                   .headers = {{"shoal.topic", source.topic},
                               {"shoal.partition", std::to_string(source.partition)},
                               {"shoal.offset", std::to_string(reject.offset)},
                               {"shoal.cause", std::string(name_of(reject.refusal.cause))},
                               {"shoal.reason", reject.refusal.reason}}};
  Producer::Sent sent = producer_.send(message);
  if (sent == Producer::Sent::too_large) {  // The headers still say where the whole message is.
    message.key = message.key.substr(0, kTruncatedBytes);
    message.value = message.value.value_or("").substr(0, kTruncatedBytes);
    message.headers.emplace_back("shoal.truncated", "true");
    sent = producer_.send(message);
  }
  if (sent == Producer::Sent::queue_full) return false;
  if (sent == Producer::Sent::too_large) note_too_large("a reject");
  metrics_.add_reject(reject.refusal.cause);
  if (reject_log_.due()) {
    log(Level::warning, fmt::format("rejected {} offset {}: {} (every reject is on {})", source.to_string(),
                                    reject.offset, reject.refusal.reason, topics_.rejects));
  }
  return true;
}

bool Publisher::send(Analysis& analysis) {
  for (std::vector<Outgoing>& networks = analysis.networks; !networks.empty(); networks.pop_back()) {
    const Producer::Sent sent = producer_.send(networks.back());
    if (sent == Producer::Sent::queue_full) return false;
    if (sent == Producer::Sent::too_large) note_too_large("a message for " + networks.back().topic);
  }
  if (!analysis.report) {
    try {
      std::rethrow_exception(analysis.error);
    } catch (const SearchTooLarge& error) {
      metrics_.add(Tally::analysis_failures);
      if (failure_log_.due()) {
        log(Level::error,
            fmt::format("no report for system {}: {}", in_quotes(analysis.system), error.what()));
      }
      return true;
    }
  }
  const Report& report = *analysis.report;
  for (std::size_t& next = analysis.messages_sent; next <= report.events.size(); ++next) {
    const Event* event = next < report.events.size() ? &report.events[next] : nullptr;
    const Producer::Sent sent =
        producer_.send({.topic = event != nullptr ? topics_.events : topics_.reports,
                        .key = analysis.system,
                        .value = event != nullptr ? to_json(report.heading, *event) : to_json(report),
                        .headers = {}});
    if (sent == Producer::Sent::queue_full) return false;
    if (sent == Producer::Sent::too_large) {
      note_too_large("a report or an event of system " + in_quotes(analysis.system));
    } else if (event != nullptr) {
      metrics_.add_event(event->type);
    } else {
      metrics_.add(Tally::reports);
      if (on_report_) on_report_(report);
    }
  }
  return true;
}

void Publisher::note_too_large(const std::string& what) {
  metrics_.add(Tally::oversized);
  if (!size_log_.due()) return;
  log(Level::error, fmt::format("dropped {} as too large; raise kafka.properties.message.max.bytes and the "
                                "topic's max.message.bytes",
                                what));
}

void Publisher::hold(Commits commits) {
  held_ = std::move(commits);
  held_until_ = producer_.sent();
}

Publisher::Commits Publisher::release() {
  return producer_.settled() >= held_until_ ? std::exchange(held_, {}) : Commits();
}

}  // namespace shoal
