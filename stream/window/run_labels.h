#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "stream/record/value.h"

namespace shoal {

// The run column unless another is named. Switches are often called this too.
inline constexpr std::string_view kUsualRunColumn = "run";

// Tells a column of run labels from a switch with the same name: runs never return to an earlier label.
class RunLabels {
 public:
  // Call when the column takes a new value. False once it has shown itself to be a switch.
  bool starts_a_run(Value label, std::uint64_t snapshot) {
    if (recurred_at_ || starts_.size() == kMostStarts) return !recurred_at_;
    if (!label.is_missing() && (labels_.empty() || labels_.back() != label)) {
      if (std::ranges::count(labels_, label) > 0) recurred_at_ = snapshot;
      labels_.push_back(label);
    }
    if (!recurred_at_) starts_.push_back(snapshot);
    return !recurred_at_;
  }

  [[nodiscard]] bool has_recurred() const { return recurred_at_.has_value(); }
  [[nodiscard]] bool recurs_before(std::uint64_t snapshot) const {
    return recurred_at_ && *recurred_at_ < snapshot;
  }
  [[nodiscard]] bool took_for_a_start(std::uint64_t snapshot) const {
    return std::ranges::binary_search(starts_, snapshot);
  }

  bool operator==(const RunLabels&) const = default;
  template <class Archive>
  void serialize(Archive& archive) {
    archive(labels_, starts_, recurred_at_);
  }

 private:
  static constexpr std::size_t kMostStarts = 32;  // A switch has returned long before.

  std::vector<Value> labels_;
  std::vector<std::uint64_t> starts_;
  std::optional<std::uint64_t> recurred_at_;
};

}  // namespace shoal
