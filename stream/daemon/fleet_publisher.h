#pragma once

#include <atomic>
#include <future>
#include <string>

#include "stream/daemon/metrics.h"
#include "stream/daemon/topics.h"
#include "stream/view/page_store.h"

namespace shoal {

// Keeps the fleet view whole however replicas share the systems. Every profile goes to one partition, and
// every replica runs one of these in a group of their own, so whichever holds that partition sees them all.
// It has its own thread and Kafka clients, and commits each view together with how far it had read.
class FleetPublisher {
 public:
  FleetPublisher(const Settings& settings, const std::string& transactional_id, const MessageLimits& limits,
                 Metrics& metrics, PageStore& store);
  ~FleetPublisher() { stop_ = true; }

  // Throws what ended its thread, if anything has.
  void check();

 private:
  std::atomic<bool> stop_ = false;
  std::future<void> loop_;
};

}  // namespace shoal
