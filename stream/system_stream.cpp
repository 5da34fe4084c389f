#include "stream/system_stream.h"

namespace shoal {

Outcome SystemStream::add(const Record& record, const Settings& settings, std::vector<CodedWindow>& windows) {
  if (Outcome refusal = state_.add(record.fields, settings)) return refusal;
  if (state_.window_due(settings.window)) windows.push_back(state_.cut_window(settings));
  return std::nullopt;
}

void SystemStream::finish(const Settings& settings, std::vector<CodedWindow>& windows) {
  if (!settings.window.size && state_.next() > 0) windows.push_back(state_.cut_window(settings));
}

}  // namespace shoal
