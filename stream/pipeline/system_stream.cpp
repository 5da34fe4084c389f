#include "stream/pipeline/system_stream.h"

#include <utility>

namespace shoal {
namespace {

constexpr Time kStepsInGap = 5;  // More than a long weekend among working days.

}  // namespace

Status SystemStream::add(const Record& record, const Settings& settings, std::vector<CodedWindow>& windows) {
  if (settings.input.interval) {
    Status overflow;
    const Status status = assembler_.add(record, settings, sink_into(windows, settings, overflow));
    return status.ok() ? overflow : status;
  }
  if (Status status = state_.add(record.fields, settings); !status.ok()) return status;
  if (record.time && settings.analysis.ordered && ends_gap(*record.time)) state_.mark_break();
  if (state_.window_due(settings.window)) windows.push_back(cut_window(settings));
  return {};
}

Status SystemStream::finish(const Settings& settings, std::vector<CodedWindow>& windows) {
  Status overflow;
  assembler_.finish(settings, sink_into(windows, settings, overflow));
  if (overflow.ok() && !settings.window.size && state_.next() > 0) windows.push_back(cut_window(settings));
  return overflow;
}

// The assembler has checked the names, so only a window without a size can refuse its snapshots.
Assembler::Sink SystemStream::sink_into(std::vector<CodedWindow>& windows, const Settings& settings,
                                        Status& overflow) {
  return [&, this](const Snapshot& snapshot, bool follows_on) {
    if (overflow = state_.add(snapshot, settings); !overflow.ok()) return;
    if (!follows_on) state_.mark_break();
    if (state_.window_due(settings.window)) windows.push_back(cut_window(settings));
  };
}

// Only a regular clock can show a gap, so a field that is no time at all breaks nothing.
bool SystemStream::ends_gap(Time time) {
  if (time > kFarthestTime || time < -kFarthestTime) return false;
  const Time step = time - std::exchange(last_time_, time).value_or(time);
  if (step == 0) return false;
  const bool gap = pace_.is_regular() && (step < 0 || step > kStepsInGap * pace_.step());
  pace_.note(step);
  return gap;
}

CodedWindow SystemStream::cut_window(const Settings& settings) {
  CodedWindow window = state_.cut_window(settings);
  window.summary.abandoned_intervals = assembler_.take_abandoned();
  SharedCalibration::move_on(anchor_, window, settings);
  window.anchor = anchor_;
  return window;
}

}  // namespace shoal
