#include "stream/decode/csv_cells.h"

#include <csv.h>

#include "stream/record/text.h"

namespace shoal {

CsvCells::CsvCells() : parser_(std::make_unique<csv_parser>()) {
  csv_init(parser_.get(), CSV_STRICT | CSV_STRICT_FINI);
}

CsvCells::~CsvCells() { csv_free(parser_.get()); }

bool CsvCells::split(std::string_view row, char delimiter) {
  cells_.clear();
  if (delimiter == kAligned) {
    split_aligned(row);
    return true;
  }
  if (row.find('"') != std::string_view::npos) return split_quoted(row, delimiter);
  // Most rows have no quotes, and need no copy.
  const char* start = row.data();
  for (const char& c : row) {
    if (c != delimiter) continue;
    cells_.push_back(trimmed({start, &c}));
    start = &c + 1;
  }
  cells_.push_back(trimmed({start, row.data() + row.size()}));
  return true;
}

void CsvCells::split_aligned(std::string_view row) {
  for (row = trimmed(row); !row.empty(); row = trimmed(row)) {
    const std::size_t closing = row.front() == '"' ? row.find('"', 1) : std::string_view::npos;
    std::size_t length = closing + 1;
    if (length == 0) {
      while (length < row.size() && !is_blank(row[length])) ++length;
    }
    cells_.push_back(closing == std::string_view::npos ? row.substr(0, length) : row.substr(1, closing - 1));
    row.remove_prefix(length);
  }
}

bool CsvCells::split_quoted(std::string_view row, char delimiter) {
  const auto on_cell = [](void* text, std::size_t size, void* self) {
    auto& splitter = *static_cast<CsvCells*>(self);
    const std::size_t start = splitter.unquoted_.size();
    splitter.unquoted_ += std::string_view(static_cast<const char*>(text), size);
    splitter.cells_.push_back(trimmed(std::string_view(splitter.unquoted_).substr(start)));
  };
  unquoted_.clear();
  unquoted_.reserve(row.size());  // So that no cell moves.
  csv_set_delim(parser_.get(), delimiter);
  if (csv_parse(parser_.get(), row.data(), row.size(), on_cell, nullptr, this) == row.size() &&
      csv_fini(parser_.get(), on_cell, nullptr, this) == 0) {
    return true;
  }
  csv_free(parser_.get());
  csv_init(parser_.get(), CSV_STRICT | CSV_STRICT_FINI);
  cells_.clear();
  return false;
}

}  // namespace shoal
