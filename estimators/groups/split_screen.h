#pragma once

#include <cstddef>
#include <memory>
#include <set>

#include "kernels/backend.h"
#include "kernels/subsets.h"

namespace shoal {

// Spares a loaded frame the subsets that a few surrogates rule out. Subsets come as for
// LoadedFrame::scan_splits.
class SplitScreen {
 public:
  SplitScreen(const Frame& frame, const Surrogates& surrogates, std::size_t largest, Backend& backend);

  void replace(Variable variable, const Column& column);

  // The subsets whose score may reach `needed`. Their parts have then been scanned in `loaded`.
  Subsets pass(const Subsets& subsets, double needed, LoadedFrame& loaded);

 private:
  std::size_t copies_;
  std::size_t largest_;
  std::unique_ptr<LoadedFrame> few_;
  std::set<Members> scanned_;  // In the loaded frame behind the screen.
};

}  // namespace shoal
