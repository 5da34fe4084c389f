#include "stream/decode/file_reader.h"

#include <memory>

#include "stream/decode/csv_reader.h"
#include "stream/decode/json_decoder.h"

namespace shoal {
namespace {

std::optional<std::string_view> next_filled(LineReader& lines) {
  while (const auto line = lines.next()) {
    if (!trimmed(*line).empty()) return trimmed(*line);
  }
  return std::nullopt;
}

Format choose_format(std::string_view path, LineReader& lines) {
  if (const Format named = format_by_extension(path); named != Format::automatic) return named;
  const auto first = next_filled(lines);
  if (!first) return Format::json;
  lines.put_back();
  return first->starts_with('{') || first->starts_with("[{") || first == "[" ? Format::json : Format::csv;
}

}  // namespace

Format format_by_extension(std::string_view path) {
  const std::string_view extension = path.substr(path.rfind('.') + 1);
  for (const std::string_view json : {"json", "jsonl", "ndjson"}) {
    if (equal_ignoring_case(extension, json)) return Format::json;
  }
  return equal_ignoring_case(extension, "csv") ? Format::csv : Format::automatic;
}

FileReader::FileReader(const std::string& path, const Settings& settings)
    : lines_(path, settings.limits.message_bytes) {
  const std::size_t max_bytes = settings.limits.message_bytes;
  const Format wanted = settings.input.format;
  if ((wanted == Format::automatic ? choose_format(path, lines_) : wanted) == Format::csv) {
    read_ = [csv = std::make_shared<CsvReader>(lines_, max_bytes)](Snapshot& row) { return csv->next(row); };
    return;
  }
  read_ = [this, json = std::make_shared<JsonDecoder>(max_bytes)](Snapshot& row) {
    const auto line = next_filled(lines_);
    if (!line) return false;
    if (const Outcome refusal = json->decode(*line, row)) {
      const bool whole = line->starts_with('{') && line->ends_with('}');
      fail(whole ? refusal->reason : "expected JSON Lines, with one whole object on each line");
    }
    return true;
  };
}

}  // namespace shoal
