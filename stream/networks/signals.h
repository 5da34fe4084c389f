#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "config/settings.h"
#include "estimators/networks/information_matrix.h"
#include "stream/coded_window.h"
#include "stream/raw_window.h"

namespace shoal {

// A window coded for a matrix. Unlike a report's, it keeps every row, its constant variables and its sparse
// ones, and owes nothing to earlier windows. It only refers to the window and the settings.
class NetworkSignals {
 public:
  NetworkSignals(const RawWindow& window, const Settings& settings);

  const WindowSummary& summary() const { return summary_; }
  const std::vector<Symbols>& symbols() const { return symbols_; }
  std::vector<std::uint64_t> steps() const;
  Codable codable() const;

 private:
  const RawWindow& window_;
  const Settings& settings_;
  WindowSummary summary_;
  std::vector<const Signal*> signals_;
  std::vector<Symbols> symbols_;
};

}  // namespace shoal
