#include "stream/pipeline/system_stream.h"

#include <utility>

namespace shoal {
namespace {

constexpr Time kStepsInGap = 5;  // More than a long weekend among working days.

}  // namespace

Status SystemStream::add(const Record& record, const StreamOptions& options, const Sink& sink) {
  if (options.assembly) {
    Status overflow;
    const Status status = assembler_.add(record, *options.assembly, assembled_into(sink, options, overflow));
    return status.ok() ? overflow : status;
  }
  const std::optional<Time> own_time = record.time && is_plausible(*record.time) ? record.time : std::nullopt;
  // Kafka's clock dates only a system that has none. It shows no gaps, since producers send in bursts.
  const std::optional<Time> time = own_time || last_time_ ? own_time : record.sent;
  if (Status status = window_.add(record.fields, time, options.window); !status.ok()) return status;
  if (own_time && ends_gap(*own_time) && options.ordered) window_.mark_break();
  hand_over(record.fields, time, options, sink);
  return {};
}

Status SystemStream::add(std::span<const Signal> columns, std::span<const Time> times,
                         const StreamOptions& options, const Sink& sink) {
  Record record;
  for (const Signal& column : columns) record.fields.push_back({column.name, {}});
  for (std::size_t row = 0; !columns.empty() && row < columns.front().values.size(); ++row) {
    for (std::size_t i = 0; i < columns.size(); ++i) record.fields[i].value = columns[i].values[row];
    record.time = times.empty() || times[row] == kNoTime ? std::nullopt : std::optional(times[row]);
    if (Status status = add(record, options, sink); !status.ok()) return status;
  }
  return {};
}

Status SystemStream::finish(const StreamOptions& options, const Sink& sink) {
  Status overflow;
  if (options.assembly) assembler_.finish(*options.assembly, assembled_into(sink, options, overflow));
  return overflow;
}

Window SystemStream::cut(const StreamOptions& options) {
  Window window = window_.cut(options.window);
  const std::uint64_t last = window.first + window.rows - 1;
  if (const auto noted = abandoned_.extract(last)) window.abandoned_intervals = noted.mapped();
  if (!options.window.size) window.abandoned_intervals = assembler_.take_abandoned();
  return window;
}

void SystemStream::pass_over(const StreamOptions& options) {
  window_.pass_over(options.window);
  if (!has_due()) abandoned_.clear();
}

// The assembler has checked the names, so only a window without a size can refuse its snapshots.
Assembler::Sink SystemStream::assembled_into(const Sink& sink, const StreamOptions& options,
                                             Status& overflow) {
  return [&, this](const Snapshot& snapshot, Time time, bool follows_on) {
    if (overflow = window_.add(snapshot, time, options.window); !overflow.ok()) return;
    if (!follows_on) window_.mark_break();
    hand_over(snapshot, time, options, sink);
  };
}

// Only a regular clock can show a gap, so a field that is no time at all breaks nothing.
bool SystemStream::ends_gap(Time time) {
  const Time step = time - std::exchange(last_time_, time).value_or(time);
  if (step == 0) return false;
  const bool gap = pace_.is_regular() && (step < 0 || step > kStepsInGap * pace_.step());
  pace_.note(step);
  return gap;
}

void SystemStream::hand_over(const Snapshot& snapshot, std::optional<Time> time, const StreamOptions& options,
                             const Sink& sink) {
  const Moment now{snapshots() - 1, time};
  if (options.assembly && ends_hop(options)) {
    if (const std::uint64_t count = assembler_.take_abandoned(); count > 0) abandoned_[now.snapshot] = count;
  }
  if (sink) sink(snapshot, now, now.snapshot > 0 && !window_.ends_in_break());
}

}  // namespace shoal
