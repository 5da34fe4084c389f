#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "estimators/analysis/analysis.h"
#include "stream/coding/shared_calibration.h"
#include "stream/coding/window_summary.h"

namespace shoal {

using Encoders = std::map<std::string, Encoder, std::less<>>;  // By the signal's name.

// A window with all that its report needs, so that any thread can make that while the system moves on.
struct CodedWindow {
  Window source;  // With its missing values marked. The estimators do not need it.
  WindowSummary summary;
  Observations observations;
  std::optional<SharedCalibration> calibration{};
};

// Codes each signal, which may change its encoder, and deals with its gaps.
CodedWindow code_window(Window window, Encoders& encoders, const CodingOptions& options);

void find_named_groups(const KnownGroups& groups, CodedWindow& window);

// One signal's values, or a counter's rates, with NaN where it has none.
struct Levels {
  enum class Kind : std::uint8_t { number, rate, text };  // For text, the numbers only tell texts apart.

  std::string name;
  Kind kind = Kind::number;
  std::vector<double> values{};
};

// Of the signals that are analysed, or are set aside only for being constant or having gaps.
std::vector<Levels> levels_of(const CodedWindow& window);

}  // namespace shoal
