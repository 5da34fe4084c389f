#include "stream/decode/csv_reader.h"

#include <csv.h>
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "stream/decode/json_decoder.h"

namespace shoal {
namespace {

// The commonest separator outside quotes.
char delimiter_of(std::string_view header) {
  std::string bare;
  bool quoted = false;
  for (const char c : header) {
    quoted = quoted != (c == '"');
    if (!quoted) bare += c;
  }
  return std::ranges::max({',', ';', '\t', '|'}, {}, [&](char c) { return std::ranges::count(bare, c); });
}

// Such as 1,5 or (2.5) or 2.5-. Taken as text, only some of a column's values would go missing; and
// 1,234 could be either of two numbers.
bool is_spreadsheet_number(std::string_view cell) {
  constexpr std::string_view kMinusSign = "\u2212";
  const auto is_number = [](std::string_view text) {
    return text.find_first_of("0123456789") != std::string_view::npos &&
           text.find_first_not_of("0123456789,.+-eE") == std::string_view::npos;
  };
  if (cell.starts_with(kMinusSign)) return is_number(cell.substr(kMinusSign.size()));
  if (cell.starts_with('(') && cell.ends_with(')')) return is_number(cell.substr(1, cell.size() - 2));
  return is_number(cell) && (cell.ends_with('-') || cell.find(',') != std::string_view::npos);
}

// Programs number their columns 0, 1, 2 or 1, 2, 3. Any other row of numbers is data.
bool is_data(const std::vector<std::string>& names) {
  const double first = Value::parse(names.front()).as_number();
  bool numbered = first == 0 || first == 1;
  std::size_t numbers = 0;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const Value value = Value::parse(names[i]);
    numbers += value.is_number() ? 1 : 0;
    numbered = numbered && value.as_number() == first + static_cast<double>(i);
  }
  return numbers == names.size() && !numbered;
}

}  // namespace

CsvReader::CsvReader(LineReader& lines, std::size_t max_row_bytes)
    : lines_(lines), max_row_bytes_(max_row_bytes), parser_(std::make_unique<csv_parser>()) {
  csv_init(parser_.get(), CSV_STRICT | CSV_STRICT_FINI);
}

CsvReader::~CsvReader() { csv_free(parser_.get()); }

std::string_view CsvReader::cell(std::size_t column) const {
  const std::size_t start = column == 0 ? 0 : cell_ends_[column - 1];
  return std::string_view(cells_).substr(start, cell_ends_[column] - start);
}

bool CsvReader::read_row() {
  const auto on_cell = [](void* text, std::size_t size, void* self) {
    auto& reader = *static_cast<CsvReader*>(self);
    reader.cells_.append(static_cast<const char*>(text), size);
    reader.cell_ends_.push_back(reader.cells_.size());
  };
  const auto on_row = [](int /*ending*/, void* self) { static_cast<CsvReader*>(self)->row_ended_ = true; };

  cells_.clear();
  cell_ends_.clear();
  row_ended_ = false;
  for (std::size_t bytes = 0; !row_ended_;) {
    const auto line = lines_.next();
    if (!line) {
      if (csv_fini(parser_.get(), on_cell, on_row, this) != 0) fail("a quote is never closed");
      break;
    }
    if (bytes == 0) {
      if (trimmed(*line).empty()) continue;
      row_line_ = lines_.line_number();
      if (names_.empty()) csv_set_delim(parser_.get(), delimiter_of(*line));
    }
    bytes += line->size();
    if (csv_parse(parser_.get(), line->data(), line->size(), on_cell, on_row, this) != line->size()) {
      fail("a stray quote; put the whole cell in quotes, and double any quote inside it");
    }
    if (!row_ended_ && bytes > max_row_bytes_) fail("a quote is not closed within limits.message_bytes");
  }
  return row_ended_;
}

bool CsvReader::read_header() {
  if (!read_row()) return false;
  header_line_ = row_line_;
  std::set<std::string> seen;
  for (std::size_t i = 0; i < cell_ends_.size(); ++i) {
    const std::string_view name = trimmed(cell(i));
    if (!is_utf8(name))
      fail(fmt::format("the name of column {} is not UTF-8; save the file as UTF-8", i + 1));
    names_.emplace_back(i == 0 && name.empty() ? "column 1"
                                               : name);  // Data frames leave their index unnamed.
  }
  if (is_data(names_)) fail("expected a header of names, but found numbers");
  if (names_.size() == 1) {
    fail(
        "expected a header of two or more names, separated by commas, semicolons or tabs; "
        "remove any title or comment above it");
  }
  for (const std::string& name : names_) {
    if (!name.empty() && !seen.insert(name).second)
      fail(fmt::format("two columns are named {}", in_quotes(name)));
  }
  return true;
}

bool CsvReader::next(Snapshot& snapshot) {
  if (names_.empty() && !read_header()) return false;
  if (!read_row()) return false;
  if (cell_ends_.size() != names_.size()) {
    fail(fmt::format("{}, but the header on line {} has {}", counted(cell_ends_.size(), "cell"), header_line_,
                     names_.size()));
  }
  snapshot.clear();
  for (std::size_t i = 0; i < names_.size(); ++i) {
    const Value value = Value::parse(cell(i));
    if (names_[i].empty()) {
      if (value.is_missing()) continue;  // A trailing separator.
      fail(fmt::format("column {} has a value, but no name on line {}; the header must be the first line",
                       i + 1, header_line_));
    }
    if (value.is_text() && is_spreadsheet_number(cell(i))) {
      fail(fmt::format("cannot be sure of {} in column {}; write numbers plainly, as in -1234.5",
                       in_quotes(cell(i)), in_quotes(names_[i])));
    }
    snapshot.push_back({names_[i], value, cell(i)});
  }
  return true;
}

}  // namespace shoal
