#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "estimators/analysis/analysis.h"
#include "stream/coding/encoder.h"
#include "stream/coding/shared_calibration.h"
#include "stream/window/window.h"

namespace shoal {

struct AnalysedVariable {
  std::string name;
  Encoder coding;
  Symbol symbols = 0;  // That occur in the window.
  std::size_t stray_texts = 0;
  std::size_t frozen_rows = 0;

  bool operator==(const AnalysedVariable&) const = default;
};

struct SetAside {
  std::string name;
  Unusable why;

  bool operator==(const SetAside&) const = default;
};

// A group that the user named, as far as this window has its variables.
struct NamedGroup {
  std::string name;
  std::vector<std::string> missing;
  std::optional<std::size_t> scored;  // Its place in Observations::known, if two variables are left.

  bool operator==(const NamedGroup&) const = default;
};

// One variable's values before coding, or a counter's rates, with NaN where it has none.
struct Levels {
  std::string name;
  std::vector<double> values;
  bool is_text = false;  // Then the numbers only tell texts apart.
};

// What became of a window's snapshots on their way to the estimators.
struct WindowSummary {
  std::uint64_t first = 0;                  // Counts the system's snapshots from 0.
  std::uint64_t last = 0;                   // Included.
  std::size_t rows = 0;                     // The complete ones, which are analysed.
  std::size_t breaks = 0;                   // Snapshots that do not follow on from the one before.
  std::vector<AnalysedVariable> variables;  // One for each column of the frame.
  std::vector<SetAside> set_aside;
  std::vector<NamedGroup> named_groups;
  std::uint64_t abandoned_intervals = 0;  // Of readings far ahead of the others, since the last window.

  std::size_t size() const { return last - first + 1; }
  std::size_t dropped_rows() const { return size() - rows; }
  bool operator==(const WindowSummary&) const = default;
};

// All that the analysis of one window needs, so that any thread can do it while the system moves on.
struct CodedWindow {
  WindowSummary summary;
  Observations observations;
  std::vector<Levels> levels;           // Only where windows are tracked or plotted.
  std::shared_ptr<const Window> raw{};  // Only where a network is wanted.
  std::optional<SharedCalibration> anchor{};
};

struct CodedVariable {
  std::string name;
  Encoder coding;
  CodedSignal signal;
};

// Orders the variables by name and keeps the complete rows. Sets aside the variables with the most
// gaps until at least half of the rows are complete. `breaks` is as in Signal.
CodedWindow assemble_window(std::uint64_t first, std::size_t size, std::span<const Row> breaks,
                            std::vector<CodedVariable> variables);

void find_named_groups(const std::map<std::string, std::vector<std::string>>& groups, CodedWindow& window);

}  // namespace shoal
