#pragma once

#include <string>

#include "kernels/progress.h"
#include "stream/file/system_reader.h"

namespace shoal {

// A file to read, and who hears how that goes.
struct FileRun {
  std::string path;  // "-" is standard input.
  Progress progress = ignore_progress;
  Warn warn = [](const std::string& /*warning*/) {};
};

}  // namespace shoal
