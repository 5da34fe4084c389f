#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "estimators/watch/covariance.h"

namespace shoal::watch {

// A few rows of each incident, to be learnt once it is no longer fresh. Never learning them would keep a
// standby pump an incident for ever, and learning them at once would hide a second fault.
class HeldRows {
 public:
  // For every row of an incident. `farthest` is its largest residual, in deviations.
  void hold(std::span<const double> features, double farthest);
  // For every other row.
  void release_into(Covariance& covariance);
  std::size_t bytes() const;

  bool operator==(const HeldRows&) const = default;
  template <class Archive>
  void serialize(Archive& archive) {
    archive(rows_, clock_, incident_rows_);
  }

 private:
  struct Row {
    std::uint64_t due = 0;
    double weight = 0;
    std::vector<float> features;

    bool operator==(const Row&) const = default;
    template <class Archive>
    void serialize(Archive& archive) {
      archive(due, weight, features);
    }
  };

  std::vector<Row> rows_;  // Oldest first.
  std::uint64_t clock_ = 0;
  std::uint64_t incident_rows_ = 0;
};

}  // namespace shoal::watch
