#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "stream/decode/line_reader.h"
#include "stream/snapshot.h"

struct csv_parser;

namespace shoal {

// A header of names, then one snapshot a row. Throws InputError.
class CsvReader {
 public:
  CsvReader(LineReader& lines, std::size_t max_row_bytes);
  ~CsvReader();
  CsvReader(const CsvReader&) = delete;
  CsvReader& operator=(const CsvReader&) = delete;

  // False at the end of the file.
  bool next(Snapshot& snapshot);

 private:
  bool read_row();
  bool read_header();
  std::string_view cell(std::size_t column) const;
  [[noreturn]] void fail(std::string_view cause) const { lines_.fail_at(row_line_, cause); }

  LineReader& lines_;
  std::size_t max_row_bytes_;
  std::unique_ptr<csv_parser> parser_;
  std::vector<std::string> names_;
  std::size_t header_line_ = 0;

  // The current row.
  std::string cells_;  // End to end.
  std::vector<std::size_t> cell_ends_;
  std::size_t row_line_ = 0;
  bool row_ended_ = false;
};

}  // namespace shoal
