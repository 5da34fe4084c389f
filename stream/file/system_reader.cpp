#include "stream/file/system_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "stream/decode/file_reader.h"

namespace shoal {
namespace {

constexpr int kStepsThatShowOrder = 8;
constexpr std::uint64_t kRecordsBetweenCounts = 256;

class Dispatcher {
 public:
  Dispatcher(const std::string& path, const Settings& settings, const Warn& warn, const OpenSystem& open)
      : settings_(settings), warn_(warn), open_(open), reader_(path, settings) {}

  void run() {
    while (const Record* record = reader_.next()) take(*record);
    if (rejected_ > 1) warn_(fmt::format("left out {} in all for their times", counted(rejected_, "record")));
    if (systems_.empty()) {
      const bool chosen = !settings_.input.include.empty() || !settings_.input.exclude.empty();
      throw InputError(reader_.name() + " holds no snapshots" +
                       (chosen ? " that input.include and input.exclude leave a variable of" : ""));
    }
    for (; !systems_.empty(); systems_.erase(systems_.begin())) {
      if (const Status status = systems_.begin()->second.reader->finish(); !status.ok())
        reader_.fail(status.refusal().reason);
    }
  }

 private:
  struct System {
    std::unique_ptr<SystemReader> reader;
    std::uint64_t records = 0;
    std::size_t bytes = 0;  // As last counted.
    std::optional<Time> last_time{};
    std::optional<int> backward_steps = 0;  // Until one goes forward.
  };

  System& find_system(const Record& record) {
    const std::string_view name = record.system;
    if (const auto found = systems_.find(name); found != systems_.end()) return found->second;
    if (systems_.size() == settings_.limits.systems) {
      reader_.fail(fmt::format("{} is one system more than limits.systems ({})", in_quotes(name),
                               settings_.limits.systems));
    }
    return systems_.emplace(name, System{open_(record)}).first->second;
  }

  void take(const Record& record) {
    if (systems_.empty() && !settings_.input.interval) warn_of_unused_names(record);
    System& system = find_system(record);
    if (record.time && !settings_.input.interval && settings_.analysis.ordered)
      check_direction(system, *record.time);
    if (const Status status = system.reader->add(record); !status.ok()) {
      const auto& [cause, reason] = status.refusal();
      if (cause != Cause::late && cause != Cause::absurd_time) reader_.fail(reason);
      if (++rejected_ == 1) warn_(fmt::format("{}: left out: {}", reader_.place(), reason));
    }
    if (system.records++ % kRecordsBetweenCounts == 0) check_memory(system);
  }

  // Read as they come, such rows would turn every flow around.
  void check_direction(System& system, Time time) const {
    const Time before = std::exchange(system.last_time, time).value_or(time);
    if (time > before) system.backward_steps.reset();
    if (time < before && system.backward_steps && ++*system.backward_steps == kStepsThatShowOrder) {
      reader_.fail(
          "the rows run backwards in time; sort them oldest first, or set input.interval to have "
          "them sorted, or input.ordered=false");
    }
  }

  void check_memory(System& system) {
    bytes_ -= std::exchange(system.bytes, system.reader->bytes());
    bytes_ += system.bytes;
    if (bytes_ <= settings_.limits.memory) return;
    reader_.fail(fmt::format("the windows need more than limits.memory ({} bytes); set a smaller window.size",
                             with_commas(settings_.limits.memory)));
  }

  void warn_of_unused_names(const Record& first) const {
    for (const auto& [name, exception] : settings_.coding.variables) {
      if (std::ranges::count(first.fields, name, &Field::name) == 0)
        warn_(fmt::format("coding.variables names {}, which the first snapshot lacks", in_quotes(name)));
    }
  }

  const Settings& settings_;
  const Warn& warn_;
  const OpenSystem& open_;
  FileReader reader_;
  std::map<std::string, System, std::less<>> systems_;
  std::size_t bytes_ = 0;
  std::uint64_t rejected_ = 0;
};

}  // namespace

void read_systems(const std::string& path, const Settings& settings, const Warn& warn,
                  const OpenSystem& open) {
  Dispatcher(path, settings, warn, open).run();
}

}  // namespace shoal
