#include "stream/file/watch_file.h"

#include <fmt/core.h>

#include <memory>
#include <utility>
#include <vector>

#include "config/step_options.h"
#include "stream/file/normal_history.h"

namespace shoal {
namespace {

struct Watching {
  const FileRun& run;
  const WatchListener& listener;
  StreamOptions stream;
  SystemWatchOptions watch;
};

class WatchReader final : public SystemReader {
 public:
  WatchReader(const Watching& watching, std::string system, SystemWatch watch)
      : watching_(watching), system_(std::move(system)), watch_(std::move(watch)) {}

  Status add(const Record& record) override { return stream_.add(record, watching_.stream, sink_); }

  Status finish() override {
    Status status = stream_.finish(watching_.stream, sink_);
    watch_.finish(events_);
    if (stream_.snapshots() > 0) hand_over();
    if (!watch_.score()) {
      watching_.run.warn(fmt::format(
          "{} ended after {}, while it was still being learnt; name healthy history in watch.normal",
          in_quotes(system_), counted(stream_.snapshots(), "snapshot")));
    }
    return status;
  }

  std::size_t bytes() const override { return stream_.bytes() + watch_.bytes(); }

 private:
  void take(const Snapshot& snapshot, const Moment& now, bool follows_on) {
    if (now.snapshot > viewed_at_) viewed_.clear();
    watch_.add(snapshot, now, follows_on, watching_.watch, events_);
    watching_.listener.snapshot(system_, now, watch_.score());
    if (!events_.empty()) hand_over();
    stream_.pass_over(watching_.stream);
  }

  void hand_over() {
    for (const WatchEvent& event : events_) watching_.listener.event(system_, event);
    if (watching_.listener.view) view();
    events_.clear();
  }

  // A view replaces any other of the same snapshot, so it repeats that one's events.
  void view() {
    viewed_at_ = stream_.snapshots() - 1;
    viewed_.insert(viewed_.end(), events_.begin(), events_.end());
    Encoders encoders;
    const CodedWindow window = code_window(stream_.cut(watching_.stream), encoders, watching_.watch.names);
    Report report;
    report.heading = {.system = system_, .window = window.summary, .caveats = {}};
    report.watch_events = viewed_;
    report.searched = false;
    watching_.listener.view(report, window);
  }

  const Watching& watching_;
  std::string system_;
  SystemStream stream_;
  SystemWatch watch_;
  SystemStream::Sink sink_ = std::bind_front(&WatchReader::take, this);
  std::vector<WatchEvent> events_;
  std::vector<WatchEvent> viewed_;
  std::uint64_t viewed_at_ = 0;
};

}  // namespace

void watch_file(const FileRun& run, const Settings& settings, const WatchListener& listener) {
  if (!settings.analysis.ordered) throw SettingsError("input.ordered: watching needs rows in time order");
  const NormalHistory normal(settings, NormalHistory::Systems::one, run.warn);
  Watching watching{run, listener, options_for_watching(settings), watch_options(settings)};
  // A pipe may never end, so its readings are not kept for sorting.
  if (run.path == "-" && watching.stream.assembly)
    watching.stream.assembly->lateness = settings.input.lateness;
  read_systems(run.path, settings, run.warn, [&](const Record& first) {
    return std::make_unique<WatchReader>(watching, std::string(first.system),
                                         normal.start_for(first, run.warn));
  });
}

}  // namespace shoal
