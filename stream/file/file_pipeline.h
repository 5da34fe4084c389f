#pragma once

#include <functional>
#include <string>

#include "config/settings.h"
#include "stream/report/report.h"

namespace shoal {

struct FileRun {
  std::string path;  // "-" is standard input.
  Progress progress = ignore_progress;
  std::function<void(const std::string&)> warn = [](const std::string& /*warning*/) {};
  // analyze_file() shows it each report with its window, in order.
  std::function<void(const Report&, const CodedWindow&)> observe{};
};

// All stream the file through its systems' state, and hand over each window's result in order, one at a
// time. They throw InputError for a bad row, after handing over the windows before it.
void analyze_file(const FileRun& run, const Settings& settings,
                  const std::function<void(const Report&)>& emit);
void rank_file(const FileRun& run, const Settings& settings, const RankOptions& wanted,
               const std::function<void(const RankReport&)>& emit);

struct MatrixReport;
void matrix_file(const FileRun& run, const Settings& settings, Measure measure,
                 const std::function<void(const MatrixReport&)>& emit);

}  // namespace shoal
