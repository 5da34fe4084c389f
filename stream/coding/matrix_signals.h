#pragma once

#include <vector>

#include "estimators/information/information_matrix.h"
#include "stream/coding/window_summary.h"

namespace shoal {

// A window coded for a matrix, which keeps every row. It only refers to the window, whose missing values are
// marked, and to the options.
class MatrixSignals {
 public:
  MatrixSignals(const Window& window, const CodingOptions& options, Changes changes);

  const WindowSummary& summary() const { return summary_; }
  const std::vector<Symbols>& symbols() const { return symbols_; }
  // Only this needs the window's values to last.
  BinnableColumns binnable() const;

 private:
  Breaks breaks_;
  const CodingOptions& options_;
  Changes changes_;
  WindowSummary summary_;
  std::vector<const Signal*> signals_;
  std::vector<Symbols> symbols_;
};

}  // namespace shoal
