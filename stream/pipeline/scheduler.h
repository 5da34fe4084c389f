#pragma once

#include <chrono>
#include <cstddef>
#include <exception>
#include <functional>
#include <memory>

#include "config/settings.h"

namespace shoal {

// Thrown from a Progress to abandon an analysis that nobody waits for any more.
class Cancelled : public std::exception {};

std::size_t thread_count(const Settings& settings);

// Runs jobs in the background, roughly in the order given. A job's own parallel loops share the same
// threads, so one large window uses them all.
class Workers {
 public:
  explicit Workers(std::size_t threads);
  ~Workers();  // Waits for every job.

  // `job` must not throw.
  void submit(std::function<void()> job);

  std::size_t unfinished() const;
  // Returns when a job finishes, or after `patience`.
  void wait_for_one(std::chrono::milliseconds patience);

 private:
  struct Pool;
  std::unique_ptr<Pool> pool_;
};

}  // namespace shoal
