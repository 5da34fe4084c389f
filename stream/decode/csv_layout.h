#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "config/settings.h"
#include "stream/decode/csv_cells.h"

namespace shoal {

struct CsvRow {
  std::string text;
  std::size_t line = 0;
};

// What the first rows of a table show about the rest.
struct CsvLayout {
  char delimiter = ',';
  std::vector<std::string> header;  // Empty if there is none.
  std::size_t header_line = 0;
  std::size_t first_row = 0;     // Of data, in the sample. Titles, the header and units lie before it.
  std::size_t width = 0;         // Of most rows; 0 if nothing splits them.
  bool starts_with_text = true;  // Whether the first column holds words, and not numbers or dates.
};

bool looks_like_comment(std::string_view row);

CsvLayout find_layout(std::span<const CsvRow> sample, const CsvSettings& settings, CsvCells& splitter);

}  // namespace shoal
