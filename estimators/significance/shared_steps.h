#pragma once

#include <vector>

#include "estimators/analysis/observations.h"

namespace shoal {

// Settings that are chosen afresh at each batch all step on the same rows. A surrogate moves those rows, so
// it cannot show how far such settings agree by chance: a window holds only as many cases of them as batches.
class SharedSteps {
 public:
  // It refers to the window.
  SharedSteps(const Observations& window, double alpha);

  // Whether a tie holds a signal that steps along with others, and fails among the rows of those steps.
  [[nodiscard]] bool explain(const Members& variables) const { return explain(frame_, variables, variables); }
  // The same for a tie between `parts`, which are columns of `states` that stand for `variables`.
  [[nodiscard]] bool explain(const Frame& states, const Members& parts, const Members& variables) const;

 private:
  const Frame& frame_;
  double alpha_;
  std::vector<std::vector<Row>> ticks_;  // By variable: its steps and its companions', if it has any.
  std::size_t clocked_ = 0;              // Variables with ticks.
};

}  // namespace shoal
