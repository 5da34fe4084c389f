#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "stream/record/status.h"
#include "stream/record/time.h"
#include "stream/record/value.h"

namespace shoal {

struct Field {
  std::string_view name;  // Valid UTF-8, owned by the decoder until it decodes again.
  Value value;
  std::string_view text{};  // As written, unless the format has it as a number. Owned like `name`.

  // As much of a text value as is kept, to tell people about it.
  std::string_view spelling() const { return first_bytes(trimmed(text), 64); }
};

// A system's variables at one moment.
using Snapshot = std::vector<Field>;

// What one message, or a part of one, says about one system: a snapshot, or readings to assemble.
struct Record {
  std::string_view system;  // Printable UTF-8. Owned like a field's name.
  std::optional<Time> time;
  Snapshot fields;
  std::optional<Time> sent{};  // Kafka's timestamp.
};

}  // namespace shoal
