#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "config/settings.h"
#include "estimators/information/information_matrix.h"
#include "stream/coding/coded_window.h"
#include "stream/window/window.h"

namespace shoal {

// A window coded for a matrix. Unlike a report's, it keeps every row, its constant variables and its sparse
// ones, and owes nothing to earlier windows. It only refers to the settings.
class NetworkSignals {
 public:
  NetworkSignals(std::shared_ptr<const Window> shared, const Settings& settings);

  const WindowSummary& summary() const { return summary_; }
  const std::vector<Symbols>& symbols() const { return symbols_; }
  Breaks breaks() const { return breaks_; }
  BinnableColumns binnable() const;
  // Lets the window's memory go. Only binnable() needs it.
  void release_values() { window_.reset(); }

 private:
  std::shared_ptr<const Window> window_;
  const Settings& settings_;
  WindowSummary summary_;
  std::vector<Row> breaks_;
  std::vector<const Signal*> signals_;
  std::vector<Symbols> symbols_;
};

}  // namespace shoal
