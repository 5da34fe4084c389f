#include "stream/daemon/daemon.h"

#include <fmt/core.h>

#include <chrono>
#include <map>
#include <utility>

#include "stream/daemon/http_server.h"
#include "stream/daemon/metrics.h"
#include "stream/daemon/partition.h"
#include "stream/daemon/publisher.h"
#include "stream/kafka/consumer.h"
#include "stream/log.h"
#include "stream/networks/publishing.h"
#include "stream/workers.h"

namespace shoal {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr std::size_t kBatch = 1024;  // Messages between two looks at the output.
constexpr std::size_t kWindowsPerThread = 2;
constexpr std::size_t kMostWaitingBytes = std::size_t{32} << 20U;
constexpr auto kIdleWait = 20ms;
// Pausing throws away what was prefetched, so a short wait is sat out without polling.
constexpr auto kWaitBeforePausing = 1s;
constexpr auto kStatusPeriod = 250ms;
constexpr auto kCommitPeriod = 1s;
constexpr auto kFlushPatience = 2s;
constexpr auto kCommitPatience = 2s;

Settings for_daemon(Settings settings, Metrics& metrics) {
  check_daemon_settings(settings);
  settings.window.size = settings.window.size.value_or(kDaemonWindow);
  settings.engine.on_fallback = [&metrics](const std::string& reason) {
    metrics.add(Tally::gpu_fallbacks);
    log(Level::warning, "redoing a window on the CPU: " + reason);
  };
  return settings;
}

}  // namespace

class Daemon::Loop {
 public:
  Loop(Settings settings, const std::atomic<bool>& stop, std::function<void(const Report&)> on_report)
      : settings_(for_daemon(std::move(settings), metrics_)),
        stop_(stop),
        engine_(settings_.engine),
        http_(settings_.listen, [this](std::string_view path) { return answer(path); }),
        most_windows_(kWindowsPerThread * thread_count(settings_)),
        workers_(thread_count(settings_)),
        intake_(settings_),
        publisher_(settings_, metrics_, std::move(on_report)),
        consumer_(settings_.kafka, settings_.input.topics, stop,
                  {.assigned = std::bind_front(&Loop::assign, this),
                   .revoked = std::bind_front(&Loop::revoke, this),
                   .committed = [this](const TopicPartition& source,
                                       const Commit& commit) { committed_[source] = commit; },
                   .error = [this] { metrics_.add(Tally::kafka_errors); }}) {}

  Address http_address() const { return http_.address(); }

  void run() {
    log(Level::info,
        fmt::format("shoal {} joins group {} at {}; window {}, hop {}; metrics at http://{}/metrics",
                    SHOAL_VERSION, settings_.kafka.group, settings_.kafka.brokers,
                    settings_.window.size.value_or(0), settings_.window.hop_or_default(),
                    to_string(http_address())));
    Throttle status_timer(kStatusPeriod);
    Throttle commit_timer(kCommitPeriod);
    const FleetPublisher fleet(settings_);
    while (!stop_) {
      fleet.check();
      read_or_wait();
      publish();
      if (!consumer_.committing()) consumer_.commit(publisher_.release());
      if (!publisher_.holding() && commit_timer.due()) publisher_.hold(new_commits());
      if (status_timer.due()) update_status();
    }
    finish();
  }

 private:
  HttpReply answer(std::string_view path) const {
    if (path == "/metrics")
      return {.body = metrics_.render(), .content_type = "text/plain; version=0.0.4; charset=utf-8"};
    if (path == "/healthz") return {.body = "ok\n"};
    if (path == "/readyz")
      return ready_ ? HttpReply{.body = "ready\n"} : HttpReply{503, "not in the consumer group\n"};
    return {.status = path == "/" ? 200U : 404U, .body = "shoal serves /metrics, /healthz and /readyz\n"};
  }

  void assign(const TopicPartition& source, const std::optional<Commit>& commit) {
    log(Level::info, fmt::format("reading {} from {}", source.to_string(),
                                 commit ? fmt::format("offset {}", commit->offset) : "the start"));
    partitions_.try_emplace(source, source, commit, intake_);
  }

  void revoke(const TopicPartition& source) {
    log(Level::info, "giving up " + source.to_string());
    recent_ = nullptr;
    partitions_.erase(source);
    committed_.erase(source);
    publisher_.forget(source);
  }

  bool behind() const {
    return workers_.unfinished() >= most_windows_ ||
           intake_.waiting_bytes + publisher_.unsettled_bytes() >= kMostWaitingBytes;
  }

  void read_or_wait() {
    const bool wait = behind();
    if (!wait) last_read_ = Clock::now();
    const bool pause = wait && Clock::now() - last_read_ >= kWaitBeforePausing;
    consumer_.set_paused(pause);
    if (wait && !pause) return workers_.wait_for_one(kIdleWait);

    std::size_t snapshots = 0;
    std::size_t replayed = 0;
    for (std::size_t count = 0; count < kBatch && (count == 0 || !behind()) && !stop_; ++count) {
      const std::optional<Incoming> message = consumer_.poll(count == 0 ? kIdleWait : 0ms);
      if (!message) break;
      Partition* partition = partition_of(*message);
      if (partition == nullptr) continue;
      Partition::Taken taken = partition->take(*message);
      replayed += taken.replayed ? 1 : 0;
      snapshots += taken.snapshot && !taken.replayed ? 1 : 0;
      if (taken.analysis)
        workers_.submit([this, analysis = std::move(taken.analysis)] { analyse(*analysis); });
    }
    metrics_.add(Tally::snapshots, snapshots);
    metrics_.add(Tally::replayed, replayed);
  }

  Partition* partition_of(const Incoming& message) {
    if (recent_ == nullptr || recent_->source().partition != message.partition ||
        recent_->source().topic != message.topic) {
      const auto found = partitions_.find({std::string(message.topic), message.partition});
      recent_ = found == partitions_.end() ? nullptr : &found->second;
    }
    return recent_;
  }

  // On a worker.
  void analyse(Analysis& analysis) {
    const auto check_wanted = [&](std::string_view /*stage*/, double /*done*/) {
      if (analysis.cancelled || stop_) throw Cancelled();
    };
    try {
      check_wanted("", 0);
      const Clock::time_point start = Clock::now();
      Workplace place{.engine = engine_, .table_key = {}, .progress = check_wanted, .backend_used = "cpu"};
      if (const auto raw = std::move(analysis.window.raw))
        analysis.networks = network_messages(analysis.system, *raw, settings_, place);
      analysis.report = make_report(analysis.system, analysis.window, settings_.analysis, place);
      metrics_.add_analysis(place.backend_used, std::chrono::duration<double>(Clock::now() - start).count());
    } catch (const Cancelled&) {
      return;  // Never done, so nothing after it is published or committed.
    } catch (...) {
      analysis.error = std::current_exception();
    }
    analysis.done = true;
  }

  void publish() {
    for (auto& [source, partition] : partitions_) publisher_.publish(partition);
    publisher_.poll();
  }

  Publisher::Commits new_commits() {
    Publisher::Commits commits;
    for (auto& [source, partition] : partitions_) {
      std::optional<Commit> commit = partition.commit();
      if (commit && *commit != committed_[source]) commits.emplace(source, std::move(*commit));
    }
    return commits;
  }

  void update_status() {
    Status status;
    status.partitions = partitions_.size();
    status.analyses_pending = workers_.unfinished();
    status.paused = behind();
    for (const auto& [source, partition] : partitions_) {
      partition.describe(status.systems);
      const std::optional<Offset> end = consumer_.end_of(source);
      const std::optional<Offset> position = partition.position();
      if (end && position) status.lags.emplace_back(source, std::max<Offset>(0, *end - *position));
    }
    metrics_.set_status(std::move(status));
    ready_ = consumer_.ready();
  }

  void finish() {
    ready_ = false;
    log(Level::info, "stopping");
    publish();
    publisher_.hold(new_commits());
    publisher_.flush(kFlushPatience);
    consumer_.commit(publisher_.release());
    // What this poll still brings lies past the commit, and the next run reads it again.
    const Clock::time_point deadline = Clock::now() + kCommitPatience;
    while (consumer_.committing() && Clock::now() < deadline) consumer_.poll(kIdleWait);
    if (!new_commits().empty()) {
      log(Level::warning, "the last offsets could not be committed, so the next run may repeat some reports");
    }
  }

  // Workers and the HTTP thread use what is declared before them. Partitions, which cancel their
  // analyses, are destroyed before the workers are waited for.
  Metrics metrics_;
  const Settings settings_;
  const std::atomic<bool>& stop_;
  std::atomic<bool> ready_ = false;
  Engine engine_;
  HttpServer http_;
  std::size_t most_windows_;
  Workers workers_;
  Intake intake_;
  std::map<TopicPartition, Partition> partitions_;
  Partition* recent_ = nullptr;  // Messages come in long runs from one partition.
  Publisher::Commits committed_;
  Clock::time_point last_read_;
  Publisher publisher_;
  Consumer consumer_;
};

void check_daemon_settings(const Settings& settings) {
  if (settings.input.format == Format::csv)
    throw SettingsError("input.format: a topic must hold JSON; `csv` is for files");
  check_kafka_settings(settings.kafka);
}

Daemon::Daemon(Settings settings, const std::atomic<bool>& stop, std::function<void(const Report&)> on_report)
    : loop_(std::make_unique<Loop>(std::move(settings), stop, std::move(on_report))) {}

Daemon::~Daemon() = default;

Address Daemon::http_address() const { return loop_->http_address(); }

void Daemon::run() { loop_->run(); }

}  // namespace shoal
