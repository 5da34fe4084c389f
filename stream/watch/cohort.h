#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "estimators/watch/joint_surprise.h"
#include "estimators/watch/panel.h"
#include "estimators/watch/reading.h"
#include "stream/record/record.h"
#include "stream/watch/finding.h"
#include "stream/watch/intake.h"
#include "stream/watch/roster.h"
#include "stream/watch/sensor.h"

namespace shoal::watch {

// What is known of one signal's usual values.
struct Profile {
  std::optional<Moments> moments;  // Text has none.
  States states;
  double independent_rows = 0;
};

struct Arrival {
  std::uint32_t slot;
  Kind kind;
  Intake::Newcomer first_rows;
};

// Signals that appeared together, and so can be modelled together: their sensors, and the panels that those
// feed. A number is one column of a panel; a text is a column for each of its commonest states.
class Cohort {
 public:
  Cohort() = default;
  Cohort(std::span<const Arrival> arrivals, const std::vector<bool>& follows_on);

  // `fields` is by slot.
  void observe(std::span<const Field* const> fields, Sensor::Mode mode);
  void learn(Trust trust);
  void end_learning();

  bool is_ready() const { return is_ready_; }
  std::size_t size() const { return members_.size(); }
  void add_surprises(JointSurprise& joint) const;
  // Adds the signals whose sensors have failed, or whose surprise reaches `least_bits`.
  void explain(const Roster& roster, double least_bits, std::vector<Finding>& findings);

  // Members are numbered from 0.
  std::optional<std::size_t> find(std::size_t slot) const;
  std::size_t slot(std::size_t member) const { return members_[member].slot; }
  void distrust(std::size_t member) { panels_[members_[member].panel].distrust(); }
  void restart(std::size_t member, bool accept_new_states);
  Profile profile(std::size_t member) const;
  void inherit(std::size_t member, const Cohort& earlier, std::size_t earlier_member);
  std::size_t bytes() const;

  bool operator==(const Cohort&) const = default;
  template <class Archive>
  void serialize(Archive& archive) {
    archive(members_, panels_, columns_, rows_, is_ready_, sensor_faults_);
  }

 private:
  struct Member {
    std::uint32_t slot = 0;
    Sensor sensor;
    std::uint32_t panel = 0;  // Of its first column.
    std::uint32_t column = 0;

    bool operator==(const Member&) const = default;
    template <class Archive>
    void serialize(Archive& archive) {
      archive(slot, sensor, panel, column);
    }
  };

  struct Column {
    std::uint32_t member = 0;
    std::uint8_t state = 0;  // Of a text: the column is 1 in this state, and otherwise 0.

    bool operator==(const Column&) const = default;
    template <class Archive>
    void serialize(Archive& archive) {
      archive(member, state);
    }
  };

  Reading reading_of(Column column) const;
  Finding sensor_finding(const Roster& roster, const Member& member) const;
  Finding model_finding(const Roster& roster, std::size_t panel, std::size_t column,
                        const Blame& blame) const;

  std::vector<Member> members_;  // By ascending slot.
  std::vector<Panel> panels_;
  std::vector<std::vector<Column>> columns_;  // Of each panel.
  std::uint64_t rows_ = 0;
  bool is_ready_ = false;
  std::uint32_t sensor_faults_ = 0;  // In the last row.
};

}  // namespace shoal::watch
