#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "kernels/backend.h"
#include "stream/view/window_view.h"

namespace shoal {
namespace {

Trace trace_of(const Levels& levels, const WindowSummary& window, std::size_t stride) {
  std::vector<double> values;
  for (std::size_t row = (levels.values.size() - 1) % stride; row < levels.values.size(); row += stride)
    values.push_back(levels.values[row]);
  std::vector<double> seen = values;
  std::erase_if(seen, [](double value) { return !std::isfinite(value); });
  std::ranges::sort(seen);
  seen.erase(std::unique(seen.begin(), seen.end()), seen.end());

  Trace trace{.name = levels.name, .points = std::vector(values.size(), Trace::kMissing)};
  const auto analysed =
      std::ranges::lower_bound(window.variables, levels.name, natural_less, &AnalysedVariable::name);
  if (analysed != window.variables.end() && analysed->name == levels.name && analysed->coding.counter)
    trace.kind = Trace::Kind::rate;
  if (levels.is_text) trace.kind = Trace::Kind::text;
  if (seen.empty()) return trace;
  trace.low = levels.is_text ? 1 : seen.front();
  trace.high = levels.is_text ? static_cast<double>(seen.size()) : seen.back();
  const double half_range = trace.high / 2 - trace.low / 2;  // The whole may overflow.
  for (std::size_t i = 0; i < values.size(); ++i) {
    double value = values[i];
    if (!std::isfinite(value)) continue;
    if (levels.is_text) value = static_cast<double>(std::ranges::upper_bound(seen, value) - seen.begin());
    const double height = half_range > 0 ? (value / 2 - trace.low / 2) / half_range : 0;
    trace.points[i] = static_cast<std::uint8_t>(std::lround(Trace::kHighest * height));
  }
  return trace;
}

Members choose_paired(const Findings& findings, std::size_t variables) {
  std::vector<bool> involved(variables);
  const auto mark = [&](const Members& members) {
    for (const Variable member : members) involved[member] = true;
  };
  for (const Group& group : findings.groups) mark(group.subset.variables);
  for (const Flow& flow : findings.flows) {
    mark(flow.from);
    mark(flow.to);
  }
  Members paired(variables);
  std::iota(paired.begin(), paired.end(), 0);
  std::ranges::stable_partition(paired, [&](Variable variable) { return involved[variable]; });
  paired.resize(std::min(variables, Detail::kMostPaired));
  std::ranges::sort(paired);
  return paired;
}

std::vector<std::uint8_t> shared_percents(const Frame& frame, const Members& paired) {
  if (paired.size() < 2) return {};
  Subsets subsets;
  for (const Variable variable : paired) subsets.add({variable});
  for (std::size_t i = 1; i < paired.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) subsets.add({paired[i], paired[j]});
  }
  // Isolated, so that the wait for its loops takes up none of the caller's other tasks.
  const std::vector<Sum> sums =
      tbb::this_task_arena::isolate([&] { return make_cpu_backend()->load(frame, {})->sums(subsets); });

  const std::size_t rows = row_count(frame);
  const Sum one_cell = n_log_n(rows);
  const auto entropy = [&](std::size_t subset) {
    return to_bits(static_cast<double>(one_cell - sums[subset]), rows);
  };
  std::vector<std::uint8_t> percents;
  percents.reserve(subsets.size() - paired.size());
  for (std::size_t i = 1; i < paired.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      const double information = entropy(i) + entropy(j) - entropy(paired.size() + percents.size());
      // What independent variables show on average, to first order.
      const double bias = (frame[paired[i]].alphabet - 1.0) * (frame[paired[j]].alphabet - 1.0) /
                          (2 * std::numbers::ln2 * static_cast<double>(rows));
      // Against the smaller, a signal that hardly moves would seem tied to everything.
      const double most = std::max(entropy(i), entropy(j));
      const double share = information > bias && most > bias ? (information - bias) / (most - bias) : 0;
      percents.push_back(static_cast<std::uint8_t>(std::lround(100 * share)));
    }
  }
  return percents;
}

}  // namespace

Detail make_detail(const Report& report, const CodedWindow& window) {
  const Frame& frame = window.observations.frame;
  Detail detail;
  detail.stride = (window.summary.last - window.summary.first) / Detail::kMostPoints + 1;
  detail.paired = choose_paired(report.findings, frame.size());
  detail.shared = shared_percents(frame, detail.paired);
  detail.bytes = sizeof detail + sizeof(Variable) * detail.paired.capacity() + detail.shared.size();
  detail.traces.reserve(window.levels.size());
  for (const Levels& levels : window.levels) {
    // What is set aside may be a serial number, which whoever sends the page on would not see in it.
    const auto names_it = [&](const Event& event) {
      return std::ranges::count(event.variables, levels.name) > 0;
    };
    if (std::ranges::count(window.summary.set_aside, levels.name, &SetAside::name) > 0 &&
        std::ranges::none_of(report.events, names_it))
      continue;
    detail.traces.push_back(trace_of(levels, window.summary, detail.stride));
    detail.bytes += sizeof(Trace) + levels.name.size() + detail.traces.back().points.size();
  }
  return detail;
}

}  // namespace shoal
