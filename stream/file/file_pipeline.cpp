#include "stream/file/file_pipeline.h"

#include <fmt/core.h>

#include <map>
#include <memory>
#include <utility>

#include "config/step_options.h"
#include "stream/coding/missing.h"
#include "stream/file/ordered_work.h"
#include "stream/report/matrix_report.h"
#include "stream/track/tracker.h"

namespace shoal {
namespace {

// Says which of a system's snapshots no window holds, after the windows that do.
void warn_of_uncovered(const std::string& system, std::uint64_t snapshots, const FileRun& run,
                       const Settings& settings, OrderedWork& work) {
  const std::size_t size = settings.window.size.value_or(snapshots);
  const std::string subject = settings.input.system ? in_quotes(system) : "the input";
  std::string warning;
  if (snapshots < size) {
    warning = fmt::format("no window is full: {} has {}, and window.size is {}", subject,
                          counted(snapshots, "snapshot"), size);
  } else if (const std::uint64_t left = (snapshots - size) % settings.window.hop_or_default(); left > 0) {
    warning = fmt::format("no window holds the last {} of {}, which came after the last whole window.hop",
                          counted(left, "snapshot"), subject);
  } else {
    return;
  }
  work.submit([&run, warning](ExecutionContext& /*context*/) { return [&] { run.warn(warning); }; });
}

// What the readers of all a file's systems share.
struct Reading {
  Reading(const FileRun& given_run, const Settings& given_settings)
      : run(given_run), settings(given_settings) {
    if (!settings.window.size && settings.window.hop)
      run.warn("window.hop has no effect: a file is one window unless window.size is set");
  }

  template <class Reader, class Take>
  void through(const Take& take) {
    work.run([&] {
      read_systems(run.path, settings, run.warn,
                   [&](const std::string& system) { return std::make_unique<Reader>(*this, system, take); });
    });
  }

  const FileRun& run;
  const Settings& settings;
  MonitorOptions options = monitor_options(settings);
  OrderedWork work{run, settings};
};

// Gives each window as it is cut.
class WindowReader final : public SystemReader {
 public:
  WindowReader(Reading& reading, std::string system,
               const std::function<void(const std::string&, Window)>& take)
      : reading_(reading), system_(std::move(system)), sink_{.window = std::bind_front(take, system_)} {}

  Status add(const Record& record) override { return stream_.add(record, reading_.options.stream, sink_); }
  Status finish() override {
    Status status = stream_.finish(reading_.options.stream, sink_);
    warn_of_uncovered(system_, stream_.snapshots(), reading_.run, reading_.settings, reading_.work);
    return status;
  }
  std::size_t bytes() const override { return stream_.bytes(); }

 private:
  Reading& reading_;
  std::string system_;
  SystemStream::Sink sink_;
  SystemStream stream_;
};

// Gives each window as the daemon would have it.
class MonitorReader final : public SystemReader {
 public:
  using Take = std::function<void(const std::string&, CodedWindow)>;

  MonitorReader(Reading& reading, std::string system, Take take)
      : reading_(reading), system_(std::move(system)), take_(std::move(take)) {}

  Status add(const Record& record) override {
    Status status = monitor_.add(record, reading_.options, output_);
    hand_over();
    return status;
  }
  Status finish() override {
    Status status = monitor_.finish(reading_.options, output_);
    hand_over();
    warn_of_uncovered(system_, monitor_.snapshots(), reading_.run, reading_.settings, reading_.work);
    return status;
  }
  std::size_t bytes() const override { return monitor_.bytes(); }

 private:
  void hand_over() {
    for (CodedWindow& window : std::exchange(output_, {}).windows) take_(system_, std::move(window));
  }

  Reading& reading_;
  std::string system_;
  Take take_;
  Monitor monitor_;
  MonitorOutput output_;
};

}  // namespace

void analyze_file(const FileRun& run, const Settings& settings,
                  const std::function<void(const Report&)>& emit,
                  const std::function<void(const Report&, const CodedWindow&)>& observe) {
  const TrackOptions tracking = track_options(settings);
  std::map<std::string, Tracker> trackers;
  Reading reading(run, settings);
  reading.through<MonitorReader>([&](const std::string& system, CodedWindow coded) {
    if (!observe && !settings.window.size) coded.source = {};
    reading.work.submit([&, system, window = std::move(coded)](ExecutionContext& context) {
      return [&, report = make_report(system, window, settings.analysis, context)]() mutable {
        if (settings.window.size) trackers[system].follow(report, window, tracking);
        if (observe) observe(report, window);
        emit(report);
      };
    });
  });
}

void rank_file(const FileRun& run, const Settings& settings, const RankOptions& wanted,
               const std::function<void(const RankReport&)>& emit) {
  const ModelOptions coding_alone{.coding = coding_options(settings)};
  std::map<std::string, SystemModel> models;
  Reading reading(run, settings);
  reading.through<WindowReader>([&](const std::string& system, Window values) {
    CodedWindow coded = models[system].learn(std::move(values), coding_alone);
    coded.source = {};
    OrderedWork::Analysis analysis = [&, system, window = std::move(coded)](ExecutionContext& context) {
      if (settings.window.size) context.table_key = "file " + system;
      return [&, report = make_ranking(system, window, settings.analysis, wanted, context)] { emit(report); };
    };
    settings.window.size ? reading.work.submit_in_turn(std::move(analysis))
                         : reading.work.submit(std::move(analysis));
  });
}

void matrix_file(const FileRun& run, const Settings& settings, Measure measure,
                 const std::function<void(const MatrixReport&)>& emit) {
  const CodingOptions coding = coding_options(settings);
  Reading reading(run, settings);
  reading.through<WindowReader>([&](const std::string& system, Window values) {
    if (values.first == 0) check_matrix_settings(values, measure, settings.network, coding.ordered);
    reading.work.submit([&, system, window = std::move(values)](ExecutionContext& context) mutable {
      mark_missing(window, coding);
      return [&, report = make_matrix(system, std::move(window), measure, settings.network, coding,
                                      settings.analysis, context)] { emit(report); };
    });
  });
}

}  // namespace shoal
