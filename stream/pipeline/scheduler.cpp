#include "stream/pipeline/scheduler.h"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/task_arena.h>

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <utility>

namespace shoal {

struct Workers::Pool {
  // oneTBB counts the caller as a thread, but the caller here only polls.
  explicit Pool(std::size_t threads)
      : allowance(tbb::global_control::max_allowed_parallelism, threads + 1),
        arena(static_cast<int>(threads), 0) {}

  void run_oldest() {
    std::unique_lock lock(mutex);
    std::function<void()> job = std::move(waiting.front());
    waiting.pop_front();
    lock.unlock();
    tbb::this_task_arena::isolate(job);
    job = nullptr;
    lock.lock();
    --unfinished;
    news = true;
    finished.notify_all();
  }

  tbb::global_control allowance;
  tbb::task_arena arena;
  std::mutex mutex;
  std::condition_variable finished;
  std::deque<std::function<void()>> waiting;  // oneTBB's own queue keeps no order.
  std::atomic<std::size_t> unfinished = 0;
  bool news = false;  // A job has finished since the last wait.
};

std::size_t thread_count(const Settings& settings) {
  return settings.threads.value_or(static_cast<std::size_t>(tbb::info::default_concurrency()));
}

Workers::Workers(std::size_t threads) : pool_(std::make_unique<Pool>(threads)) {}

Workers::~Workers() {
  std::unique_lock lock(pool_->mutex);
  pool_->finished.wait(lock, [&] { return pool_->unfinished == 0; });
}

void Workers::submit(std::function<void()> job) {
  {
    const std::scoped_lock lock(pool_->mutex);
    pool_->waiting.push_back(std::move(job));
    ++pool_->unfinished;
  }
  pool_->arena.enqueue([pool = pool_.get()] { pool->run_oldest(); });
}

std::size_t Workers::unfinished() const { return pool_->unfinished; }

void Workers::wait_for_one(std::chrono::milliseconds patience) {
  std::unique_lock lock(pool_->mutex);
  pool_->finished.wait_for(lock, patience, [&] { return std::exchange(pool_->news, false); });
}

}  // namespace shoal
