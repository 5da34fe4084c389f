#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "estimators/analysis/options.h"
#include "estimators/information/jackknife.h"
#include "kernels/backend.h"
#include "stream/track/reference_window.h"

namespace shoal {

// A dependence that can be measured in any window: the weakest tie of a part to the other parts, or, with a
// delay, the flow from the first part to the second.
struct Link {
  std::vector<Names> parts;
  std::size_t delay = 0;

  [[nodiscard]] Names variables() const;

  bool operator==(const Link&) const = default;
  template <class Archive>
  void serialize(Archive& archive) {
    archive(parts, delay);
  }
};

// Measures links in a window, whether or not its own analysis found them.
class LinkMeter {
 public:
  LinkMeter(const ReferenceWindow& window, const FlowOptions& flow);

  [[nodiscard]] const ReferenceWindow& window() const { return window_; }
  [[nodiscard]] const Encoder* encoder(std::string_view name) const;  // Null if it is absent.

  // Nothing if a variable is absent or patchy, or the rows are too few. A flow is taken at its best delay.
  std::optional<JackknifeEstimate> strength(const Link& link);
  // The variable must be present.
  [[nodiscard]] const Column& column(std::string_view name) const { return frame_[places_.at(name)]; }

 private:
  Column state(const Names& names, std::size_t most_states);
  std::optional<JackknifeEstimate> flow(const Link& link);

  const ReferenceWindow& window_;
  FlowOptions flow_;
  std::map<std::string_view, Variable> places_;
  const Frame& frame_ = window_.observations.frame;
  std::unique_ptr<Backend> backend_ = make_cpu_backend();
  std::unique_ptr<LoadedFrame> loaded_;  // Loaded on first use.
};

}  // namespace shoal
