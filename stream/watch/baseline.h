#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "estimators/watch/reading.h"
#include "stream/record/names.h"
#include "stream/record/record.h"
#include "stream/watch/cohort.h"
#include "stream/watch/finding.h"
#include "stream/watch/intake.h"
#include "stream/watch/roster.h"

namespace shoal::watch {

// What is normal for one system, by the names of its signals. Each snapshot is observed, perhaps explained,
// and then learnt.
class Baseline {
 public:
  // Nothing in a healthy snapshot is a fault. Without `adapt`, a baseline that is ready stays as it is.
  void observe(const Snapshot& snapshot, bool follows_on, bool healthy, bool adapt);
  // The signals' surprise together, less what their number explains. Empty until some are ready.
  std::optional<double> bits() const;
  bool has_sensor_fault() const;
  // The signals that are out of line. The snapshot must still be alive.
  std::vector<Finding> explain();
  void learn(Trust trust, bool adapt);

  // Makes ready whatever has had enough rows at all.
  void end_learning();
  // After an incident.
  void restart(bool adapt);
  // Takes over the tails and habits of an earlier baseline's signals, except those that have changed.
  void inherit(const Baseline& earlier, const Names& changed);

  bool is_ready() const;
  std::size_t signals() const;  // That are ready.
  std::optional<Profile> profile(std::string_view name) const;
  std::size_t bytes() const;

  bool operator==(const Baseline&) const = default;
  template <class Archive>
  void serialize(Archive& archive) {
    archive(roster_, is_settled_, intake_, cohorts_);
  }

 private:
  void admit_newcomers();
  // A cohort, and a member of it.
  std::optional<std::pair<const Cohort*, std::size_t>> find(std::string_view name) const;

  Roster roster_;
  std::vector<bool> is_settled_;  // By slot: in a cohort, or ignored.
  Intake intake_;
  std::vector<Cohort> cohorts_;
};

}  // namespace shoal::watch
