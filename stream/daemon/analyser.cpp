#include "stream/daemon/analyser.h"

#include <algorithm>
#include <chrono>
#include <list>
#include <utility>

#include "stream/daemon/network_messages.h"
#include "stream/daemon/wall_clock.h"
#include "stream/track/tracker.h"

namespace shoal {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::size_t kBytesPerVariable = 1024;
constexpr std::size_t kWindowsBehind = 3;  // A producer's batch may bring one or two at once.

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

}  // namespace

struct Analyser::Job {
  CodedWindow window;
  std::string caveat;
  Result result;
  bool analysed = false;
  bool behind = false;
};

struct Analyser::Line {
  std::string system;
  std::shared_ptr<ResultQueue> tray;
  PackedTracker tracker;  // These two belong to whoever set `following`.
  PageStore::Pin pin;
  std::list<Job> waiting;
  std::list<Job> started;
  bool following = false;
  double seconds = 0;
};

Analyser::Analyser(const Settings& settings, Metrics& metrics, const std::atomic<bool>& stop,
                   PageStore* store)
    : settings_(settings),
      metrics_(metrics),
      stop_(stop),
      store_(store),
      engine_(settings.engine),
      workers_(thread_count(settings)) {}

std::shared_ptr<Analyser::Line> Analyser::open(const StoredSystem& system,
                                               std::shared_ptr<ResultQueue> tray) {
  auto line = std::make_shared<Line>();
  line->system = system.name();
  line->tray = std::move(tray);
  line->tracker = system.tracker();
  return line;
}

std::size_t Analyser::bytes_of(const CodedWindow& window) {
  const WindowSummary& summary = window.summary;
  const std::size_t value_bytes =
      sizeof(Symbol) + sizeof(double) + (window.anchor ? 1 : 0) + (window.raw ? sizeof(Value) : 0);
  return (kBytesPerVariable + value_bytes * summary.size()) *
         (1 + summary.variables.size() + summary.set_aside.size());
}

std::size_t Analyser::submit(const std::shared_ptr<Line>& line, std::uint64_t number, CodedWindow window,
                             std::string caveat) {
  Job job{.window = std::move(window), .caveat = std::move(caveat), .result = {}};
  job.result.system = line->system;
  job.result.number = number;
  job.result.window_bytes = bytes_of(job.window);
  {
    const std::scoped_lock lock(mutex_);
    if (line->waiting.empty()) {
      line->seconds = std::max(line->seconds, fair_seconds_);  // Idle time earns no credit.
      waiting_.push_back(line);
    } else if (settings_.daemon.when_behind == WhenBehind::skip) {
      std::swap(line->waiting.back(), job);
      return job.result.window_bytes;
    }
    line->waiting.push_back(std::move(job));
  }
  workers_.submit([this] { work(); });
  return 0;
}

std::vector<Result> Analyser::collect(ResultQueue& tray) {
  const std::scoped_lock lock(mutex_);
  return std::exchange(tray.results, {});
}

// Runs once for each waiting job, though not for any one in particular.
void Analyser::work() {
  std::unique_lock lock(mutex_);
  const auto neediest = std::ranges::min_element(waiting_, {}, [](const std::shared_ptr<Line>& line) {
    return std::tuple(!line->tray->closed, line->started.size(), line->seconds);
  });
  // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): the entry may be erased below.
  const std::shared_ptr<Line> line = *neediest;
  Job& job = line->waiting.front();
  line->started.splice(line->started.end(), line->waiting, line->waiting.begin());
  if (line->waiting.empty()) waiting_.erase(neediest);
  fair_seconds_ = line->seconds;

  lock.unlock();
  const Clock::time_point start = Clock::now();
  try {
    analyse(*line, job);
  } catch (const Cancelled&) {
    return;  // Never analysed, so nothing after it is published.
  } catch (const SearchTooLarge& error) {
    job.result.failure = error.what();
  } catch (...) {
    job.result.fatal = std::current_exception();
  }
  lock.lock();
  job.analysed = true;
  if (!std::exchange(line->following, true)) {
    for (; !line->started.empty() && line->started.front().analysed && !stop_; line->started.pop_front()) {
      Job& oldest = line->started.front();
      oldest.behind = line->waiting.size() >= kWindowsBehind;
      lock.unlock();
      try {
        follow(*line, oldest);
      } catch (...) {
        oldest.result.fatal = std::current_exception();
      }
      lock.lock();
      line->tray->results.push_back(std::move(oldest.result));
    }
    line->following = false;
  }
  line->seconds += seconds_since(start);
}

void Analyser::analyse(const Line& line, Job& job) {
  const auto check_wanted = [&](std::string_view /*stage*/, double /*done*/) {
    if (line.tray->closed || stop_) throw Cancelled();
  };
  check_wanted("", 0);
  const Clock::time_point start = Clock::now();
  ExecutionContext context{
      .engine = engine_, .table_key = {}, .progress = check_wanted, .backend_used = "cpu"};
  if (const auto raw = std::move(job.window.raw))
    job.result.messages = network_messages(line.system, raw, settings_, context);
  job.result.report = make_report(line.system, job.window, settings_.analysis, context);
  metrics_.add_analysis(context.backend_used, seconds_since(start));
}

void Analyser::follow(Line& line, Job& job) const {
  Result& result = job.result;
  if (result.report) {
    Report& report = *result.report;
    if (!job.caveat.empty()) report.heading.caveats.push_back(job.caveat);
    Tracker tracker = unpack_tracker(*line.tracker);
    tracker.follow(report, job.window, settings_);
    std::string packed = pack(tracker);
    packed.shrink_to_fit();
    line.tracker = std::make_shared<std::string>(std::move(packed));
    for (const Event& event : report.events)
      result.messages.push_back({settings_.output.events, line.system, to_json(report.heading, event), {}});
    result.messages.push_back({settings_.output.reports, line.system, to_json(report), {}});
  }
  if (store_ != nullptr && !result.fatal) {
    line.pin = result.report ? store_->add(line.system,
                                           make_view(*result.report, job.window, wall_clock() / kMillisecond),
                                           job.behind)
                             : store_->add_failure(line.system, result.failure);
  }
  result.tracker = line.tracker;
  job.window = {};
}

}  // namespace shoal
