#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace shoal {

class Backend;
class TableCache;

// The GPU is absent, failed, or disagreed with the CPU.
class DeviceError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

enum class BackendChoice : std::uint8_t { automatic, cpu, cuda };

struct EngineOptions {
  BackendChoice backend = BackendChoice::automatic;
  std::size_t table_bytes = std::size_t{2} << 30U;  // Bounds one table, and all that are kept.
  // Told why, each time `automatic` redoes a window on the CPU. Any thread may call it.
  std::function<void(const std::string& reason)> on_fallback;
};

struct BackendStatus {
  std::string name;  // "cpu" or "cuda".
  bool usable = false;
  std::string detail;  // The vector level or the card; else why it cannot be used.
};

// Starts each back end and checks it.
std::vector<BackendStatus> probe_backends();

// Picks a back end for each job and owns the tables kept between windows. Threads may share one.
// The CPU back end runs in the caller's oneTBB arena.
class Engine {
 public:
  using OpenDevice = std::function<std::unique_ptr<Backend>()>;  // Throws DeviceError if there is none.

  // Throws DeviceError if `cuda` is demanded and cannot be used.
  explicit Engine(EngineOptions options);
  Engine(EngineOptions options, OpenDevice open_device);
  ~Engine();
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;

  // Runs `job`, which visits about `work` rows, and names the back end that finished it.
  // The job may be started twice. Throws DeviceError only if `cuda` was demanded.
  std::string_view run(double work, const std::function<void(Backend&)>& job);

  TableCache& tables() { return *tables_; }

 private:
  Backend* device_for(double work);
  void open_device();

  EngineOptions options_;
  OpenDevice open_device_;
  std::unique_ptr<Backend> cpu_;
  std::mutex mutex_;  // Guards the four below.
  std::unique_ptr<Backend> device_;
  bool device_opened_ = false;
  int device_failures_ = 0;
  double work_without_device_ = 0;
  std::unique_ptr<TableCache> tables_;
};

}  // namespace shoal
