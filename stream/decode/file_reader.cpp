#include "stream/decode/file_reader.h"

#include <fmt/core.h>

#include <filesystem>
#include <utility>

#include "stream/decode/csv_reader.h"
#include "stream/decode/draft_source.h"
#include "stream/decode/influx_parser.h"
#include "stream/decode/selection.h"

namespace shoal {
namespace {

constexpr std::size_t kLinesInString = 100;

class CsvSource : public DraftSource {
 public:
  CsvSource(LineReader& input, const Settings& settings) : reader_(input, settings) {}

  bool next(Drafts& drafts) override { return reader_.next(drafts.add().fields); }
  std::string place() const override { return fmt::format("line {}", reader_.line()); }

 private:
  CsvReader reader_;
};

class InfluxSource : public DraftSource {
 public:
  InfluxSource(LineReader& input, const Settings& settings) : input_(input), parser_(settings.input) {}

  bool next(Drafts& drafts) override {
    std::optional<std::string_view> line = input_.next();
    if (!line) return false;
    line_ = input_.line_number();
    text_ = *line;
    for (Status status; !(status = parser_.parse(text_, drafts)).ok();) {
      if (!parser_.ended_in_string() || input_.line_number() == line_ + kLinesInString ||
          !(line = input_.next()))
        input_.fail_at(line_, status.refusal().reason);
      text_ += *line;
      drafts.clear();
    }
    return true;
  }
  std::string place() const override { return fmt::format("line {}", line_); }

 private:
  LineReader& input_;
  InfluxParser parser_;
  std::string text_;
  std::size_t line_ = 0;
};

// The first line that is neither blank nor a comment, or its start.
std::string_view first_line(LineReader& input) {
  constexpr std::size_t kFarthest = 60'000;
  for (std::size_t wanted = 1;;) {
    const std::string_view all = input.ahead(wanted);
    std::string_view rest = all;
    for (std::size_t end = 0; end != std::string_view::npos; rest.remove_prefix(end + 1)) {
      end = rest.find_first_of("\r\n");
      const std::string_view line = trimmed(rest.substr(0, end));
      const bool whole = end != std::string_view::npos;
      if (whole ? !line.empty() && !looks_like_comment(line) : all.size() < wanted || all.size() > kFarthest)
        return line;
    }
    wanted = all.size() + 1;
  }
}

Format format_by_content(LineReader& input, const Settings& settings) {
  const std::string_view start = input.ahead(kAvroContainer.size());
  if (start.starts_with(kAvroContainer) ||
      (start.starts_with('\0') && (settings.input.schema || settings.input.registry)))
    return Format::avro;
  const std::string_view line = first_line(input);
  const std::string_view inside = line.starts_with('[') ? trimmed(line.substr(1)) : line;
  if (line == "[" || inside.starts_with('{')) return Format::json;
  Drafts drafts(settings.limits);
  return !line.empty() && InfluxParser(settings.input).parse(line, drafts).ok() ? Format::influx
                                                                                : Format::csv;
}

}  // namespace

Format format_by_extension(std::string_view path) {
  const std::string_view extension = path.substr(path.rfind('.') + 1);
  if (is_any_of(extension, {"json", "jsonl", "ndjson"})) return Format::json;
  if (is_any_of(extension, {"csv", "tsv"})) return Format::csv;
  if (is_any_of(extension, {"lp", "influx"})) return Format::influx;
  if (is_any_of(extension, {"senml"})) return Format::senml;
  return is_any_of(extension, {"avro"}) ? Format::avro : Format::automatic;
}

struct FileReader::Stages {
  Stages(LineReader& input, Format by_extension, std::string file_system, Settings given)
      : settings(std::move(given)),
        system(std::move(file_system)),
        drafts(settings.limits),
        selection(settings) {
    Format& format = settings.input.format;
    if (format == Format::automatic) format = by_extension;
    if (format == Format::automatic) format = format_by_content(input, settings);
    if (format == Format::csv) {
      source = std::make_unique<CsvSource>(input, settings);
    } else if (format == Format::influx) {
      source = std::make_unique<InfluxSource>(input, settings);
    } else {
      source = format == Format::avro ? make_avro_source(input, settings) : make_json_source(input, settings);
    }
    if (!is_printable(system) || system.size() > settings.limits.name_bytes) system = "file";
  }

  Settings settings;
  std::string system;
  Drafts drafts;
  Selection selection;
  std::unique_ptr<DraftSource> source;
  Records waiting;
};

FileReader::FileReader(const std::string& path, const Settings& settings)
    : input_(path, settings.limits.message_bytes),
      stages_(std::make_unique<Stages>(input_, format_by_extension(path),
                                       path == "-" ? "stdin" : std::filesystem::path(path).stem().string(),
                                       settings)) {}

FileReader::FileReader(LineReader::InMemory content, const Settings& settings)
    : input_(content, settings.limits.message_bytes),
      stages_(std::make_unique<Stages>(input_, Format::automatic, "", settings)) {}

FileReader::~FileReader() = default;

const Record* FileReader::next() {
  Records& waiting = stages_->waiting;
  while (waiting.empty()) {
    stages_->drafts.clear();
    if (!stages_->source->next(stages_->drafts)) return nullptr;
    const Decoded decoded = stages_->selection.apply(stages_->drafts, {.key = stages_->system, .value = {}});
    if (const auto* refusal = std::get_if<Refusal>(&decoded)) fail(refusal->reason);
    waiting = std::get<Records>(decoded);
  }
  return &std::exchange(waiting, waiting.subspan(1)).front();
}

bool FileReader::next(Snapshot& snapshot) {
  const Record* record = next();
  if (record != nullptr) snapshot = record->fields;
  return record != nullptr;
}

std::string FileReader::place() const { return fmt::format("{}, {}", name(), stages_->source->place()); }

void FileReader::fail(std::string_view cause) const {
  throw InputError(fmt::format("{}: {}", place(), cause));
}

}  // namespace shoal
