#pragma once

#include <cstddef>
#include <memory>
#include <set>

#include "estimators/analysis/findings.h"
#include "kernels/backend.h"

namespace shoal {

// Spares a window the subsets that a few surrogates rule out. Subsets come as for LoadedFrame::scan_splits.
class SplitScreen {
 public:
  SplitScreen(const Frame& frame, const Surrogates& surrogates, std::size_t largest, Backend& backend);

  void replace(Variable variable, const Column& column);

  // The subsets whose score may reach `needed`. Their parts have then been scanned in `window`.
  Subsets pass(const Subsets& subsets, double needed, LoadedFrame& window);

 private:
  std::size_t copies_;
  std::size_t largest_;
  std::unique_ptr<LoadedFrame> few_;
  std::set<Members> scanned_;  // In the window behind the screen.
};

}  // namespace shoal
