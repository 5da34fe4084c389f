#pragma once

#include <atomic>
#include <cstddef>
#include <deque>
#include <exception>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "stream/daemon/metrics.h"
#include "stream/pipeline/scheduler.h"
#include "stream/report/report.h"
#include "stream/state/journal.h"
#include "stream/view/page_store.h"

namespace shoal {

// What became of one window.
struct Result {
  std::string system;
  std::uint64_t number = 0;
  std::optional<Report> report;  // Empty if `failure` says why.
  std::string failure;
  std::exception_ptr fatal;  // The daemon cannot go on.
  std::vector<Outgoing> messages;
  PackedTracker tracker;  // After this window.
  std::size_t window_bytes = 0;
};

// Analyses windows on worker threads, side by side, and then has each system's tracker follow them in order.
// The system that has had the least time goes first, so a slow one starves no other.
class Analyser {
 public:
  // Where one partition's results arrive. Closing it cancels their analyses.
  struct ResultQueue {
    std::atomic<bool> closed = false;
    std::vector<Result> results;  // Only through collect().
  };
  struct Line;  // One system's windows.

  // Each window goes to `store`, if there is one, as soon as it is tracked.
  Analyser(const Settings& settings, Metrics& metrics, const std::atomic<bool>& stop,
           PageStore* store = nullptr);

  static std::shared_ptr<Line> open(const StoredSystem& system, std::shared_ptr<ResultQueue> tray);
  static std::size_t bytes_of(const CodedWindow& window);  // Roughly.

  // Under `daemon.when_behind: skip`, the window replaces one of its line that has not started. Returns the
  // bytes of that one.
  std::size_t submit(const std::shared_ptr<Line>& line, std::uint64_t number, CodedWindow window,
                     std::string caveat);
  std::vector<Result> collect(ResultQueue& tray);

  std::size_t pending() const { return workers_.unfinished(); }
  void wait_for_one(std::chrono::milliseconds patience) { workers_.wait_for_one(patience); }

 private:
  struct Job;

  void work();
  void analyse(const Line& line, Job& job);
  void follow(Line& line, Job& job) const;

  const Settings& settings_;
  Metrics& metrics_;
  const std::atomic<bool>& stop_;
  PageStore* store_;
  Engine engine_;
  std::mutex mutex_;  // Guards the two below, the lines and the trays.
  std::vector<std::shared_ptr<Line>> waiting_;
  double fair_seconds_ = 0;  // What the line that last started had used.
  Workers workers_;
};

}  // namespace shoal
