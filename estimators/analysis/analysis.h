#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "estimators/analysis/findings.h"
#include "estimators/analysis/observations.h"
#include "estimators/analysis/options.h"
#include "kernels/engine.h"
#include "kernels/frame.h"
#include "kernels/progress.h"

namespace shoal {

// Where a window is analysed. Nothing in it changes a result.
struct ExecutionContext {
  Engine& engine;
  std::string table_key;  // Windows that share a key slide one table instead of recounting it.
  Progress progress = ignore_progress;
  std::string_view backend_used;  // Written by the call: "cpu" or "cuda".
};

// Both may run on many threads at once, and throw SearchTooLarge or DeviceError.
// `reused` is of an earlier window of the same variables, under the same options.
Findings analyze(const Observations& window, const AnalysisOptions& options, ExecutionContext& context,
                 const Calibration* reused = nullptr);
Ranking rank(const Frame& frame, const AnalysisOptions& options, const RankOptions& wanted,
             ExecutionContext& context);

}  // namespace shoal
