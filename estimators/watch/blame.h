#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "estimators/watch/linear_ties.h"
#include "estimators/watch/surprise.h"

namespace shoal::watch {

// How much one signal is at fault in one row.
struct Blame {
  double weight = 0;                 // In standard deviations, allowing for the signal's tails.
  double expected = 0;               // In its own units.
  std::vector<std::size_t> given{};  // The signals that call for that; none if its own history does.
};

// A faulty signal also spoils the predictions of its neighbours. This keeps a second copy of the last rows,
// with the culprits replaced by their expected values. A signal that agrees with either copy is excused:
// it has only followed a real change, or it has rightly ignored a false reading.
class Repair {
 public:
  // For each signal. Call it for consecutive rows, or clear() it.
  std::vector<Blame> assign_blame(const LinearTies& ties, std::span<const Surprise> surprises);
  void clear() { corrections_.clear(); }
  std::size_t bytes() const { return corrections_.size() * sizeof(double); }

  bool operator==(const Repair&) const = default;
  template <class Archive>
  void serialize(Archive& archive) {
    archive(corrections_);
  }

 private:
  std::vector<double> corrections_;  // To each feature.
};

}  // namespace shoal::watch
