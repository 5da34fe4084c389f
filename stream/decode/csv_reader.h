#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "stream/decode/csv_layout.h"
#include "stream/decode/line_reader.h"
#include "stream/decode/number_style.h"
#include "stream/record/record.h"

namespace shoal {

// A table as people save it, one snapshot a row. Throws InputError.
class CsvReader {
 public:
  // Reads the first rows, to find the layout.
  CsvReader(LineReader& lines, const Settings& settings);

  // False at the end. The fields last until the next call.
  bool next(Snapshot& snapshot);

  std::size_t line() const { return line_; }  // Where the last row starts.
  bool has_header() const { return !layout_.header.empty(); }

 private:
  std::optional<std::string_view> read_row();
  void name_columns();
  bool is_no_data(std::string_view row, bool well_quoted) const;
  Value read_styled(std::size_t column, Value plain);
  [[noreturn]] void fail(std::string_view cause) const { lines_.fail_at(line_, cause); }

  LineReader& lines_;
  const Settings& settings_;
  CsvCells splitter_;
  NumberStyle style_;
  std::vector<CsvRow> sample_;
  std::size_t replayed_ = 0;  // Of the sample.
  CsvLayout layout_;
  std::vector<std::string> names_;
  std::string joined_;  // A row of several lines.
  std::size_t line_ = 0;
};

}  // namespace shoal
