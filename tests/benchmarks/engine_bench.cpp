// Times the engine on one CPU thread, on all of them, and on the GPU if there is one.

#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <numeric>
#include <string>

#include "estimators/analysis/analysis.h"
#include "estimators/flow/transfer_matrix.h"
#include "tests/benchmarks/bench.h"
#include "tests/support/backends.h"
#include "tests/support/systems.h"

namespace shoal::testing {
namespace {

struct Shape {
  std::size_t width;
  std::size_t rows;
  Symbol alphabet;
  double noise;  // 1 makes the variables independent.

  [[nodiscard]] std::string name() const {
    return std::to_string(width) + "x" + std::to_string(rows) + "/symbols:" + std::to_string(alphabet) +
           "/noise:" + std::to_string(static_cast<int>(100 * noise));
  }
  [[nodiscard]] Frame make(std::size_t extra_rows = 0) const {
    Random random(1);
    return grouped(random, width, rows + extra_rows, alphabet, noise);
  }
};

struct Machine {
  std::string name;
  BackendChoice backend;
  int threads;
  std::string vector_level = backend_names().back();  // The best.
};

using Job = void (*)(benchmark::State&, const Shape&, Engine&);

AnalysisOptions exhaustive() {
  AnalysisOptions options;
  options.structure.index = Index::ri;
  options.structure.search = Search::exhaustive;
  return options;
}

void every_subset(benchmark::State& state, const Shape& shape, Engine& engine) {
  const Frame frame = shape.make();
  ExecutionContext context{engine, "", ignore_progress, {}};
  while (state.KeepRunning()) benchmark::DoNotOptimize(rank(frame, exhaustive(), {}, context));
}

void sliding(benchmark::State& state, const Shape& shape, Engine& engine) {
  constexpr Row kHop = 10;
  const Frame frame = shape.make(kHop * state.max_iterations);
  ExecutionContext context{engine, "sliding", ignore_progress, {}};
  rank(rows_of(frame, 0, shape.rows), exhaustive(), {}, context);
  for (Row first = kHop; state.KeepRunning(); first += kHop) {
    benchmark::DoNotOptimize(rank(rows_of(frame, first, shape.rows), exhaustive(), {}, context));
  }
}

void report(benchmark::State& state, const Shape& shape, Engine& engine) {
  const Observations window{.frame = shape.make()};
  ExecutionContext context{engine, "", ignore_progress, {}};
  while (state.KeepRunning()) benchmark::DoNotOptimize(analyze(window, {}, context));
}

void all_pairs(benchmark::State& state, const Shape& shape, Engine& engine) {
  std::vector<Symbols> signals;
  for (Column& column : shape.make()) signals.push_back(std::move(column.symbols));

  ExecutionContext context{engine, "", ignore_progress, {}};
  const NetworkOptions bare{.estimator = Estimator::plugin, .delay = {}};
  while (state.KeepRunning()) benchmark::DoNotOptimize(transfer_matrix(signals, {}, {}, bare, {}, context));
}

// Not a timing: how much of the exhaustive search's best fifty HyReSS returns, over ten systems.
void hyress_recall(benchmark::State& state, Index index) {
  constexpr std::size_t kSystems = 10;
  constexpr RankOptions kBestFifty{50, false};
  Engine engine({});
  ExecutionContext context{engine, "", ignore_progress, {}};
  while (state.KeepRunning()) {
    for (std::size_t seed = 0; seed < kSystems; ++seed) {
      Random random(seed);
      Frame frame = joined(
          {grouped(random, 11, 300, 3, 0.5), parity(random, 300, 3, 0.2), grouped(random, 8, 300, 3, 1)});
      random.shuffle(frame);
      AnalysisOptions options = exhaustive();
      options.structure.index = index;
      const Ranking truth = rank(frame, options, kBestFifty, context);
      options.structure.search = Search::hyress;
      for (const std::uint64_t budget : {2000, 5000, 22'000, 100'000}) {
        options.structure.evaluations = budget;
        const Ranking found = rank(frame, options, kBestFifty, context);
        const auto right = std::ranges::count_if(found.subsets, [&](const ScoredSubset& subset) {
          return std::ranges::count(truth.subsets, subset) > 0;
        });
        state.counters["found@" + std::to_string(budget)] += static_cast<double>(right) / kSystems;
        state.counters["all@" + std::to_string(budget)] += right == kBestFifty.top ? 1 : 0;
      }
    }
  }
}

void add(const std::string& name, Job job, const Machine& machine, const std::vector<Shape>& shapes) {
  for (const Shape& shape : shapes) {
    benchmark::RegisterBenchmark(
        ("engine/" + name + "/" + machine.name + "/" + shape.name()).c_str(),
        [=](benchmark::State& state) {
          open_backend(machine.vector_level);
          Engine engine({.backend = machine.backend, .on_fallback = {}});
          tbb::task_arena(machine.threads).execute([&] { job(state, shape, engine); });
        })
        ->Unit(benchmark::kMillisecond)
        ->MeasureProcessCPUTime()
        ->UseRealTime();
  }
}

// From the narrowest vectors up, so that the best stay chosen.
void add_vector_levels() {
  for (const std::string& level : backend_names()) {
    if (level == "emulated" || level == "cuda") continue;
    const Machine machine{"vectors:" + level, BackendChoice::cpu, 1, level};
    add("every_subset", every_subset, machine, {{20, 1000, 3, 0.5}});
    add("report", report, machine, {{12, 1000, 3, 0.5}});
    add("all_pairs", all_pairs, machine, {{256, 10'000, 3, 1}});
  }
}

}  // namespace

void add_engine_benchmarks() {
  add_vector_levels();
  benchmark::RegisterBenchmark("hyress_recall/zi", hyress_recall, Index::zi)->Iterations(1);
  benchmark::RegisterBenchmark("hyress_recall/tc", hyress_recall, Index::tc)->Iterations(1);
  std::vector<Machine> machines{{"one_core", BackendChoice::cpu, 1},
                                {"all_cores", BackendChoice::cpu, tbb::task_arena::automatic}};
  if (probe_backends().back().usable)
    machines.push_back({"cuda", BackendChoice::cuda, tbb::task_arena::automatic});
  for (const Machine& machine : machines) {
    add("every_subset", every_subset, machine,
        {{22, 1000, 2, 1},
         {22, 1000, 3, 1},
         {22, 1000, 3, 0.1},
         {23, 200, 3, 0.5},
         {18, 10'000, 2, 0.5},
         {20, 1000, 8, 0.3}});
    add("sliding", sliding, machine, {{20, 1000, 3, 0.5}, {20, 1000, 2, 0.2}});
    add("report", report, machine,
        {{12, 1000, 3, 0.5},
         {32, 1000, 3, 0.5},
         {52, 1000, 3, 0.5},
         {52, 10'000, 3, 0.5},
         {150, 1000, 3, 1}});
    add("all_pairs", all_pairs, machine, {{1000, 10'000, 3, 1}});
    if (machine.backend != BackendChoice::cuda) continue;
    add("every_subset", every_subset, machine, {{30, 1000, 3, 1}, {30, 1000, 3, 0.5}, {30, 1000, 3, 0.1}});
    add("report", report, machine, {{500, 1000, 3, 1}, {500, 1000, 3, 0.5}});
  }
}

}  // namespace shoal::testing
