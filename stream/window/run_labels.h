#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <vector>

#include "stream/record/value.h"

namespace shoal {

// The run column unless another is named. Switches are often called this too.
inline constexpr std::string_view kUsualRunColumn = "run";

// Tells a column of run labels from a switch with the same name: runs never return to an earlier label.
class RunLabels {
 public:
  // Notes that the column took a new value at this snapshot. If that shows it to be a switch, returns the
  // snapshots that were taken for the starts of runs.
  std::vector<std::uint64_t> note(Value label, std::uint64_t snapshot) {
    if (starts_.size() == kMostStarts) return {};
    if (!label.is_missing() && (labels_.empty() || labels_.back() != label)) {
      recurs_ = std::ranges::count(labels_, label) > 0;
      labels_.push_back(label);
    }
    starts_.push_back(snapshot);
    return recurs_ ? starts_ : std::vector<std::uint64_t>();
  }

  [[nodiscard]] bool recurs() const { return recurs_; }

  bool operator==(const RunLabels&) const = default;
  template <class Archive>
  void serialize(Archive& archive) {
    archive(labels_, starts_, recurs_);
  }

 private:
  static constexpr std::size_t kMostStarts = 32;  // A switch has returned long before.

  std::vector<Value> labels_;
  std::vector<std::uint64_t> starts_;
  bool recurs_ = false;
};

}  // namespace shoal
