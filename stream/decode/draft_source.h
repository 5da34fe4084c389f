#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "stream/decode/line_reader.h"
#include "stream/decode/parser.h"

namespace shoal {

// A file in one format, taken apart into what would be messages on a topic. Throws InputError.
class DraftSource {
 public:
  virtual ~DraftSource() = default;

  // Adds the next message's drafts. False at the end of the file.
  virtual bool next(Drafts& drafts) = 0;
  // Of that message: "line 7", "record 7".
  virtual std::string place() const = 0;
};

// Each refers to its arguments for as long as it lives.
std::unique_ptr<DraftSource> make_json_source(LineReader& input, const Settings& settings);
std::unique_ptr<DraftSource> make_avro_source(LineReader& input, const Settings& settings);

inline constexpr std::string_view kAvroContainer = "Obj\x01";

}  // namespace shoal
