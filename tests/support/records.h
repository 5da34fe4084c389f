#pragma once

#include <fmt/core.h>

#include <string>
#include <vector>

#include "config/loader.h"
#include "config/step_options.h"
#include "stream/record/record.h"

namespace shoal::testing {

// As --set takes them.
inline Settings settings_of(const std::vector<std::string>& assignments) {
  return load_settings({.file = "", .assignments = assignments});
}

// One system, and all that its records have brought about.
struct Monitored {
  explicit Monitored(const std::vector<std::string>& assignments = {}) : settings(settings_of(assignments)) {}

  Status offer(const Record& record) { return monitor.add(record, monitor_options(settings), output); }
  void add(const Record& record) { require(offer(record)); }
  // The only window, where windows have no size.
  const CodedWindow& whole() {
    require(monitor.finish(monitor_options(settings), output));
    return output.windows.at(0);
  }

  static void require(const Status& status) {
    if (!status.ok()) throw std::runtime_error(status.refusal().reason);
  }

  Settings settings;
  Monitor monitor;
  MonitorOutput output;
};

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
