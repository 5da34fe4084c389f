#pragma once

#include <oneapi/tbb/global_control.h>

#include <atomic>
#include <exception>
#include <functional>
#include <memory>

#include "estimators/analysis/analysis.h"
#include "stream/file/file_run.h"
#include "stream/pipeline/scheduler.h"

namespace shoal {

// Analyses a file's windows side by side, and hands over their results in order, one at a time.
class OrderedWork {
 public:
  using HandOver = std::function<void()>;
  using Analysis = std::function<HandOver(ExecutionContext&)>;

  OrderedWork(const FileRun& run, const Settings& settings);

  // Calls `read`, which submits the work, and waits for it. Throws the first failure in the file's order,
  // after handing over all before it.
  void run(const std::function<void()>& read);

  // Each waits while enough is in hand.
  void submit(Analysis analysis);
  // For windows that slide one table, which go one at a time.
  void submit_in_turn(Analysis analysis);

 private:
  class Job;

  void enqueue(Analysis analysis, bool in_turn);
  void wait_until_fewer_than(std::size_t jobs);

  const FileRun& run_;
  std::size_t threads_;
  tbb::global_control allowance_;
  Engine engine_;
  std::exception_ptr failure_;  // Set before `failed_`.
  std::atomic<bool> failed_ = false;
  std::shared_ptr<Scheduler::Queue> queue_ = Scheduler::make_queue([this] { return failed_.load(); });
  Scheduler scheduler_{threads_};
};

}  // namespace shoal
