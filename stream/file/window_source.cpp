#include "stream/file/window_source.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace shoal {
namespace {

constexpr int kStepsThatShowOrder = 8;
constexpr std::uint64_t kRecordsBetweenCounts = 256;

}  // namespace

WindowSource::WindowSource(const FileRun& run, const Settings& settings)
    : run_(run), settings_(settings), reader_(run.path, settings) {
  if (settings.window.size) return;
  if (settings.window.hop)
    run.warn("window.hop has no effect: a file is one window unless window.size is set");
  // All of it will be in memory anyway, so its readings may come in any order.
  if (!settings.input.lateness) settings_.input.lateness = 2 * kFarthestTime;
}

std::optional<SystemWindow> WindowSource::next() {
  while (ready_.empty() && !ended_) {
    if (const Record* record = reader_.next()) {
      take(*record);
      continue;
    }
    ended_ = true;
    if (rejected_ > 1)
      run_.warn(fmt::format("left out {} in all for their times", counted(rejected_, "record")));
    if (systems_.empty()) {
      const bool chosen = !settings_.input.include.empty() || !settings_.input.exclude.empty();
      throw InputError(reader_.name() + " holds no snapshots" +
                       (chosen ? " that input.include and input.exclude leave a variable of" : ""));
    }
  }
  while (ready_.empty() && !systems_.empty()) finish_next_system();
  if (ready_.empty()) return std::nullopt;
  SystemWindow window = std::move(ready_.front());
  ready_.pop_front();
  return window;
}

WindowSource::Systems::iterator WindowSource::find_system(std::string_view name) {
  if (const auto found = systems_.find(name); found != systems_.end()) return found;
  if (systems_.size() == settings_.limits.systems) {
    reader_.fail(fmt::format("{} is one system more than limits.systems ({})", in_quotes(name),
                             settings_.limits.systems));
  }
  return systems_.emplace(name, System{}).first;
}

void WindowSource::take(const Record& record) {
  if (systems_.empty() && !settings_.input.interval) warn_of_unused_names(record);
  auto& [name, system] = *find_system(record.system);
  if (record.time && !settings_.input.interval && settings_.analysis.ordered)
    check_direction(system, *record.time);
  if (const Status status = system.stream.add(record, settings_, fresh_); !status.ok()) {
    const Refusal& refusal = status.refusal();
    if (refusal.cause != Cause::late && refusal.cause != Cause::absurd_time) reader_.fail(refusal.reason);
    if (++rejected_ == 1) run_.warn(fmt::format("{}: left out: {}", reader_.place(), refusal.reason));
  }
  if (system.records++ % kRecordsBetweenCounts == 0) check_memory(system);
  queue_windows(name);
}

// Read as they come, such rows would turn every flow around.
void WindowSource::check_direction(System& system, Time time) const {
  const Time before = std::exchange(system.last_time, time).value_or(time);
  if (time > before) system.backward_steps.reset();
  if (time < before && system.backward_steps && ++*system.backward_steps == kStepsThatShowOrder) {
    reader_.fail(
        "the rows run backwards in time; sort them oldest first, or set input.interval to have "
        "them sorted, or input.ordered=false");
  }
}

void WindowSource::check_memory(System& system) {
  bytes_ -= std::exchange(system.bytes, system.stream.bytes());
  bytes_ += system.bytes;
  if (bytes_ <= settings_.limits.memory) return;
  reader_.fail(fmt::format("the windows need more than limits.memory ({} bytes); set a smaller window.size",
                           with_commas(settings_.limits.memory)));
}

void WindowSource::finish_next_system() {
  const auto finished = systems_.extract(systems_.begin());
  SystemStream& stream = finished.mapped().stream;
  if (const Status status = stream.finish(settings_, fresh_); !status.ok())
    reader_.fail(status.refusal().reason);
  if (stream.snapshots() < settings_.window.size.value_or(1)) {
    run_.warn(fmt::format("no window is full: {} has {}, and window.size is {}",
                          settings_.input.system ? in_quotes(finished.key()) : "the input",
                          counted(stream.snapshots(), "snapshot"), settings_.window.size.value_or(1)));
  }
  queue_windows(finished.key());
}

void WindowSource::queue_windows(const std::string& system) {
  for (CodedWindow& window : fresh_) ready_.push_back({system, std::move(window)});
  fresh_.clear();
}

void WindowSource::warn_of_unused_names(const Record& first) const {
  for (const auto& [name, exception] : settings_.coding.variables) {
    if (std::ranges::count(first.fields, name, &Field::name) == 0)
      run_.warn(fmt::format("coding.variables names {}, which the first snapshot lacks", in_quotes(name)));
  }
}

}  // namespace shoal
