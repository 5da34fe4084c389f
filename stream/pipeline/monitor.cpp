#include "stream/pipeline/monitor.h"

#include <utility>

namespace shoal {

Status Monitor::add(const Record& record, const MonitorOptions& options, MonitorOutput& output) {
  return stream_.add(record, options.stream, sink_into(output, options));
}

Status Monitor::finish(const MonitorOptions& options, MonitorOutput& output) {
  return stream_.finish(options.stream, sink_into(output, options));
}

SystemStream::Sink Monitor::sink_into(MonitorOutput& output, const MonitorOptions& options) {
  return {.window = [&, this](Window window) {
    output.windows.push_back(model_.learn(std::move(window), options.model));
  }};
}

}  // namespace shoal
