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

  Status offer(const Record& record) {
    const Status status = monitor.add(record, monitor_options(settings), output.events);
    if (cuts_at_once) cut_due();
    return status;
  }
  void cut_due() {
    while (monitor.has_due()) output.windows.push_back(monitor.cut(monitor_options(settings)));
  }
  void add(const Record& record) { require(offer(record)); }
  // The only window, where windows have no size.
  const CodedWindow& whole() {
    require(monitor.finish(monitor_options(settings), output.events));
    return output.windows.emplace_back(monitor.cut(monitor_options(settings)));
  }

  static void require(const Status& status) {
    if (!status.ok()) throw std::runtime_error(status.refusal().reason);
  }

  Settings settings;
  Monitor monitor;
  bool cuts_at_once = true;
  struct {
    std::vector<MonitoredWindow> windows;
    std::vector<WatchEvent> events;
  } output;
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
