#include "stream/file/file_pipeline.h"

#include <malloc.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_pipeline.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <map>
#include <memory>
#include <utility>

#include "stream/file/window_source.h"
#include "stream/pipeline/scheduler.h"
#include "stream/report/matrix_report.h"
#include "stream/track/tracker.h"

namespace shoal {
namespace {

// Analyses a window, and returns what hands its result over.
using Examine =
    std::function<std::function<void()>(std::string system, CodedWindow window, ExecutionContext& context)>;

// An error travels with its window. Thrown into the pipeline, it would cancel the windows before it.
struct Passage {
  std::optional<SystemWindow> window;
  std::function<void()> emit;
  std::exception_ptr error;

  void attempt(const std::function<void()>& step) {
    try {
      if (!error) step();
    } catch (...) {
      error = std::current_exception();
    }
  }
};

// Each window and each sub-sample frees what the next one needs, and the system would clear it all again.
void keep_freed_memory() {
  constexpr int kKeptBytes = 16 << 20;
  mallopt(M_MMAP_THRESHOLD, kKeptBytes);
  mallopt(M_TRIM_THRESHOLD, 4 * kKeptBytes);
}

// Windows that share a table, under `table_key`, go one at a time; others go side by side.
void run_windows(const FileRun& run, const Settings& settings, const std::string& table_key,
                 const Examine& examine) {
  keep_freed_memory();
  EngineOptions options = settings.engine;
  options.on_fallback = [&](const std::string& reason) {
    run.warn("redoing a window on the CPU: " + reason);
  };
  Engine engine(std::move(options));
  WindowSource source(run, settings);

  std::exception_ptr first_error;
  std::atomic<bool> abandoned = false;
  bool source_failed = false;
  const Progress progress = [&](std::string_view stage, double done) {
    if (abandoned) throw Cancelled();
    run.progress(stage, done);
  };

  using Item = std::shared_ptr<Passage>;
  const auto read = [&](tbb::flow_control& flow) {
    auto item = std::make_shared<Passage>();
    if (!source_failed && !abandoned) item->attempt([&] { item->window = source.next(); });
    source_failed = item->error != nullptr;
    if (!item->window && !item->error) flow.stop();
    return item;
  };
  const auto work = [&](Item item) {
    ExecutionContext context{
        .engine = engine,
        .table_key = table_key.empty() ? "" : table_key + (item->window ? item->window->system : ""),
        .progress = progress,
        .backend_used = {}};
    // Isolated, or a thread that waits inside the analysis could pick up `read` and block on a pipe.
    tbb::this_task_arena::isolate([&] {
      item->attempt(
          [&] { item->emit = examine(item->window->system, std::move(item->window->window), context); });
    });
    return item;
  };
  const auto write = [&](const Item& item) {
    if (abandoned) return;
    item->attempt(item->emit);
    first_error = item->error;
    abandoned = first_error != nullptr;
  };

  const std::size_t threads = thread_count(settings);
  const tbb::global_control allowance(tbb::global_control::max_allowed_parallelism, threads);
  constexpr auto kInOrder = tbb::filter_mode::serial_in_order;
  tbb::task_arena(static_cast<int>(threads)).execute([&] {
    tbb::parallel_pipeline(
        2 * threads,
        tbb::make_filter<void, Item>(kInOrder, read) &
            tbb::make_filter<Item, Item>(table_key.empty() ? tbb::filter_mode::parallel : kInOrder, work) &
            tbb::make_filter<Item, void>(kInOrder, write));
  });
  if (first_error) std::rethrow_exception(first_error);
}

}  // namespace

void analyze_file(const FileRun& run, const Settings& settings,
                  const std::function<void(const Report&)>& emit) {
  std::map<std::string, Tracker> trackers;
  run_windows(run, settings, "", [&](std::string system, CodedWindow window, ExecutionContext& context) {
    Report made = make_report(std::move(system), window, settings.analysis, context);
    return [&, report = std::move(made), coded = std::move(window)]() mutable {
      trackers[report.heading.system].follow(report, coded, settings);
      if (run.observe) run.observe(report, coded);
      emit(report);
    };
  });
}

void rank_file(const FileRun& run, const Settings& settings, const RankOptions& wanted,
               const std::function<void(const RankReport&)>& emit) {
  const std::string table_key = settings.window.size ? "file" : "";
  run_windows(run, settings, table_key,
              [&](std::string system, CodedWindow window, ExecutionContext& context) {
                return [&emit, report = make_ranking(std::move(system), std::move(window), settings.analysis,
                                                     wanted, context)] { emit(report); };
              });
}

void matrix_file(const FileRun& run, const Settings& settings, Measure measure,
                 const std::function<void(const MatrixReport&)>& emit) {
  Settings uncoded = settings;
  uncoded.window.raw_only = true;
  run_windows(run, uncoded, "", [&](std::string system, CodedWindow window, ExecutionContext& context) {
    if (window.raw->first == 0) check_matrix_settings(*window.raw, measure, settings);
    return [&emit, report = make_matrix(std::move(system), std::move(window.raw), measure, settings,
                                        context)] { emit(report); };
  });
}

}  // namespace shoal
