#pragma once

#include <atomic>

#include "stream/daemon/metrics.h"
#include "stream/kafka/reader.h"
#include "stream/state/recovery.h"

namespace shoal {

// Reads a partition's state from Kafka, and settles where its input goes on, so the result has a position.
// Throws StateError if the state is unusable and may not be discarded.
Restored restore(Reader& reader, const TopicPartition& source, const Settings& settings,
                 const Fingerprint& fingerprint, Metrics& metrics, const std::atomic<bool>& stop);

}  // namespace shoal
