#include "stream/daemon/metrics.h"

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>

#include <map>
#include <mutex>
#include <utility>

namespace shoal {
namespace {

prometheus::Labels labels_of(const TopicPartition& source) {
  return {{"topic", source.topic}, {"partition", std::to_string(source.partition)}};
}

// Gauges are made afresh for each scrape, so none outlives its system or partition.
std::vector<prometheus::MetricFamily> gauges_of(const Status& status) {
  prometheus::Registry registry;
  const auto gauge = [&](const char* name, const char* help) {
    auto& family = prometheus::BuildGauge().Name(name).Help(help).Register(registry);
    return [&family](const prometheus::Labels& labels, auto value) {
      family.Add(labels).Set(static_cast<double>(value));
    };
  };
  gauge("shoal_build_info", "Always 1, labelled with the version.")({{"version", SHOAL_VERSION}}, 1);
  gauge("shoal_partitions", "Input partitions assigned to this process.")({}, status.partitions);
  gauge("shoal_systems", "Systems with a window in this process.")({}, status.systems.size());
  gauge("shoal_analyses_pending", "Windows being analysed or waiting for a thread.")({},
                                                                                     status.analyses_pending);
  gauge("shoal_input_paused", "1 while input waits for analysis or publishing to catch up.")({},
                                                                                             status.paused);

  const auto lag =
      gauge("shoal_consumer_lag_messages", "Offsets from the read position to the partition's end.");
  for (const auto& [source, behind] : status.lags) lag(labels_of(source), behind);

  const auto warm_up = gauge("shoal_warmup_ratio", "How full the system's window is. Reports start at 1.");
  const auto groups = gauge("shoal_groups", "Top-level groups in the system's latest report.");
  const auto flows = gauge("shoal_flows", "Flows in the system's latest report.");
  const auto variables = gauge("shoal_variables", "Variables analysed in the system's latest report.");
  const auto set_aside =
      gauge("shoal_variables_set_aside", "Variables set aside in the system's latest report.");
  for (const SystemStatus& system : status.systems) {
    prometheus::Labels labels = labels_of(system.source);
    labels["system"] = system.name;
    warm_up(labels, system.warm_up);
    if (!system.latest) continue;
    groups(labels, system.latest->groups);
    flows(labels, system.latest->flows);
    variables(labels, system.latest->variables);
    set_aside(labels, system.latest->set_aside);
  }
  return registry.Collect();
}

}  // namespace

struct Metrics::Series {
  prometheus::Registry registry;
  std::map<Tally, prometheus::Counter*> counts;
  std::map<Cause, prometheus::Counter*> rejects;
  std::vector<prometheus::Counter*> events;  // By type.
  prometheus::Family<prometheus::Histogram>* analyses = nullptr;
  std::mutex mutex;  // Guards the pointer below, so that a scrape never holds up the daemon.
  std::shared_ptr<const Status> status = std::make_shared<Status>();
};

Metrics::Metrics() : series_(std::make_unique<Series>()) {
  const auto family = [&](const char* name, const char* help) -> auto& {
    return prometheus::BuildCounter().Name(name).Help(help).Register(series_->registry);
  };
  const auto counter = [&](Tally tally, const char* name, const char* help) {
    series_->counts[tally] = &family(name, help).Add({});
  };
  counter(Tally::snapshots, "shoal_snapshots_total", "New snapshots taken into a window.");
  counter(Tally::replayed, "shoal_replayed_messages_total", "Messages read again, as after a restart.");
  counter(Tally::reports, "shoal_reports_total", "Reports sent.");
  counter(Tally::analysis_failures, "shoal_analysis_failures_total",
          "Windows whose search was too large to run.");
  counter(Tally::gpu_fallbacks, "shoal_gpu_fallbacks_total",
          "Windows redone on the CPU after the GPU failed.");
  counter(Tally::oversized, "shoal_oversized_outputs_total",
          "Reports and rejects dropped as too large for Kafka.");
  counter(Tally::kafka_errors, "shoal_kafka_errors_total", "Kafka errors that shoal waits out or retries.");
  auto& rejects = family("shoal_rejects_total", "Messages that could not be used.");
  for (const Cause cause : {Cause::malformed, Cause::unsupported, Cause::limit}) {
    series_->rejects[cause] = &rejects.Add({{"cause", std::string(name_of(cause))}});
  }
  auto& events = family("shoal_events_total", "Changes announced.");
  for (const std::string_view type : kEventTypeNames)
    series_->events.push_back(&events.Add({{"type", std::string(type)}}));
  series_->analyses = &prometheus::BuildHistogram()
                           .Name("shoal_analysis_seconds")
                           .Help("Time to analyse one window, by the back end that finished it.")
                           .Register(series_->registry);
}

Metrics::~Metrics() = default;

void Metrics::add(Tally tally, std::size_t amount) {
  series_->counts.at(tally)->Increment(static_cast<double>(amount));
}

void Metrics::add_reject(Cause cause) { series_->rejects.at(cause)->Increment(); }

void Metrics::add_event(EventType type) { series_->events.at(static_cast<std::size_t>(type))->Increment(); }

void Metrics::add_analysis(std::string_view backend, double seconds) {
  const prometheus::Histogram::BucketBoundaries buckets{0.001, 0.004, 0.016, 0.0625, 0.25, 1, 4, 16, 64, 256};
  series_->analyses->Add({{"backend", std::string(backend)}}, buckets).Observe(seconds);
}

void Metrics::set_status(Status status) {
  std::shared_ptr<const Status> next = std::make_shared<Status>(std::move(status));
  const std::scoped_lock lock(series_->mutex);
  series_->status.swap(next);
}

std::string Metrics::render() const {
  std::unique_lock lock(series_->mutex);
  const std::shared_ptr<const Status> status = series_->status;
  lock.unlock();
  const prometheus::TextSerializer serializer;
  return serializer.Serialize(series_->registry.Collect()) + serializer.Serialize(gauges_of(*status));
}

}  // namespace shoal
