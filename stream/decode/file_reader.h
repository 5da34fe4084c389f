#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "config/settings.h"
#include "stream/decode/line_reader.h"
#include "stream/record/record.h"

namespace shoal {

// `automatic` if the extension does not tell.
Format format_by_extension(std::string_view path);

// The records of a file in any format, one at a time. Throws InputError.
class FileReader {
 public:
  FileReader(const std::string& path, const Settings& settings);
  FileReader(LineReader::InMemory content, const Settings& settings);
  ~FileReader();

  // Null at the end of the file, and valid until the next call. Unless the settings name the system, it is
  // called after the file.
  const Record* next();
  // The same, where only the fields matter.
  bool next(Snapshot& snapshot);

  const std::string& name() const { return input_.name(); }
  // Of the last record: "data.csv, line 7".
  std::string place() const;
  [[noreturn]] void fail(std::string_view cause) const;

 private:
  struct Stages;

  LineReader input_;
  std::unique_ptr<Stages> stages_;
};

}  // namespace shoal
