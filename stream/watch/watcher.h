#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "estimators/watch/calibration.h"
#include "stream/record/record.h"
#include "stream/record/time.h"
#include "stream/watch/baseline.h"
#include "stream/watch/incident.h"
#include "stream/watch/open_incident.h"
#include "stream/watch/options.h"
#include "stream/watch/recurrence.h"

namespace shoal {

// Scores each of one system's snapshots as it arrives, and raises incidents. It is a plain value: a copy, or
// one that was stored and loaded, raises the same events from the same snapshots.
class Watcher {
 public:
  // `follows_on` is false after a gap in time or at a new run, and no lag is used across it.
  void add(const Snapshot& snapshot, const Moment& now, bool follows_on, const WatchOptions& options,
           std::vector<WatchEvent>& events);
  // Of the last snapshot: about one healthy snapshot in 2^score is as strange. Empty while learning.
  std::optional<double> score() const { return score_; }

  // Healthy history comes before the first add(), and ends with end_learning(). That says whether there was
  // enough of it to score the very next snapshot; if not, add() goes on learning.
  void learn(const Snapshot& snapshot, bool follows_on, const WatchOptions& options);
  bool end_learning(const WatchOptions& options);

  // At the end of a file: a last `updated` for an incident that is still open.
  void finish(std::vector<WatchEvent>& events);

  // The next incident's id.
  std::string issue_id();
  // Oldest first. Unrelated faults can overlap, so there may be a few.
  std::vector<const Incident*> open_incidents() const;
  // The newest of those, or null.
  const Incident* open_incident() const { return open_.empty() ? nullptr : &open_.back().incident(); }
  std::size_t bytes() const;

  bool operator==(const Watcher&) const = default;
  template <class Archive>
  void serialize(Archive& archive) {
    archive(baseline_, successor_, open_, calibration_, recurrence_, score_, last_, recent_, stirred_rows_,
            ids_issued_);
  }

 private:
  void follow_incidents(const WatchOptions& options, std::vector<WatchEvent>& events);
  bool is_new_fault(std::span<const watch::Finding> findings, const WatchOptions& options) const;
  void prepare_new_normal(const Snapshot& snapshot, bool follows_on, std::vector<WatchEvent>& events);
  Moment rows_ago(std::uint64_t rows) const;
  WatchEvent event_of(WatchEvent::Type type, const Incident& incident) const;

  watch::Baseline baseline_;
  std::optional<watch::Baseline> successor_;  // Learns from a long incident, in case that is here to stay.
  std::vector<watch::OpenIncident> open_;
  watch::ScoreCalibration calibration_;
  watch::Recurrence recurrence_;
  std::optional<double> score_;
  Moment last_;
  std::vector<Moment> recent_;
  std::uint64_t stirred_rows_ = 0;  // In a row, up to now, with a score that is raised.
  std::uint64_t ids_issued_ = 0;
};

}  // namespace shoal
