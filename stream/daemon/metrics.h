#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "stream/daemon/status.h"
#include "stream/snapshot.h"

namespace shoal {

enum class Tally : std::uint8_t {
  snapshots,
  replayed,
  reports,
  analysis_failures,
  gpu_fallbacks,
  oversized,
  kafka_errors,
};

// Any thread may call any of these.
class Metrics {
 public:
  Metrics();
  ~Metrics();

  void add(Tally tally, std::size_t amount = 1);
  void add_reject(Cause cause);
  void add_event(EventType type);
  void add_analysis(std::string_view backend, double seconds);
  void set_status(Status status);

  // In Prometheus's text format.
  std::string render() const;

 private:
  struct Series;
  std::unique_ptr<Series> series_;
};

}  // namespace shoal
