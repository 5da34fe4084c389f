#pragma once

#include <fmt/core.h>

#include <string>
#include <vector>

#include "config/loader.h"
#include "stream/record/record.h"

namespace shoal::testing {

// As --set takes them.
inline Settings settings_of(const std::vector<std::string>& assignments) {
  return load_settings({.file = "", .assignments = assignments});
}

// Such as `a=1.5 b='open' c=?`, where c is missing.
inline std::string spelled(const Snapshot& fields) {
  std::string text;
  for (const Field& field : fields) {
    text += fmt::format("{}{}=", text.empty() ? "" : " ", field.name);
    if (field.value.is_number()) {
      text += fmt::format("{}", field.value.as_number());
    } else {
      text += field.value.is_missing() ? "?" : fmt::format("'{}'", field.text);
    }
  }
  return text;
}

}  // namespace shoal::testing
