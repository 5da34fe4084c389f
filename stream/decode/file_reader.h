#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "config/settings.h"
#include "stream/decode/line_reader.h"
#include "stream/snapshot.h"

namespace shoal {

// `automatic` if the extension does not tell.
Format format_by_extension(std::string_view path);

// The snapshots of a CSV or JSON Lines file, one at a time. Throws InputError.
class FileReader {
 public:
  FileReader(const std::string& path, const Settings& settings);

  // False at the end of the file.
  bool next(Snapshot& snapshot) { return read_(snapshot); }

  const std::string& name() const { return lines_.name(); }
  // Blames the line that was read last.
  [[noreturn]] void fail(std::string_view cause) const { lines_.fail(cause); }

 private:
  LineReader lines_;
  std::function<bool(Snapshot&)> read_;
};

}  // namespace shoal
