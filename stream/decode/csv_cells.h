#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

struct csv_parser;

namespace shoal {

// Stands for any run of spaces and tabs, as between aligned columns.
inline constexpr char kAligned = ' ';

// Splits one row after another, reusing its memory.
class CsvCells {
 public:
  CsvCells();
  ~CsvCells();

  // False if quotes are misplaced. The cells are trimmed, and last as long as the row and until the next.
  bool split(std::string_view row, char delimiter);
  const std::vector<std::string_view>& cells() const { return cells_; }

 private:
  void split_aligned(std::string_view row);
  bool split_quoted(std::string_view row, char delimiter);

  std::unique_ptr<csv_parser> parser_;
  std::vector<std::string_view> cells_;
  std::string unquoted_;
};

}  // namespace shoal
