#pragma once

#include <atomic>
#include <exception>
#include <string>
#include <thread>
#include <vector>

#include "config/settings.h"
#include "estimators/analysis.h"
#include "stream/kafka/message.h"
#include "stream/raw_window.h"

namespace shoal {

// What `publish.*` asks for of one window. A function of the window and the settings alone.
std::vector<Outgoing> network_messages(const std::string& system, const RawWindow& window,
                                       const Settings& settings, Workplace& place);

// Keeps the fleet view whole however replicas share the systems. Every profile goes to one partition, and
// every replica runs one of these in a group of their own, so whichever holds that partition sees them all.
// It has its own thread and Kafka clients.
class FleetPublisher {
 public:
  explicit FleetPublisher(const Settings& settings);
  ~FleetPublisher();
  FleetPublisher(const FleetPublisher&) = delete;
  FleetPublisher& operator=(const FleetPublisher&) = delete;

  // Throws what ended its thread, if anything has.
  void check() const;

 private:
  std::atomic<bool> stop_ = false;
  std::atomic<bool> failed_ = false;
  std::exception_ptr error_;
  std::thread thread_;
};

}  // namespace shoal
