#include "stream/report/matrix_report.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "stream/coding/matrix_signals.h"
#include "stream/record/status.h"

namespace shoal {
namespace {

constexpr double kTolerableBias = 0.03;  // In bits.

Members places_of(const std::vector<std::string>& names, std::string_view key, Heading& heading) {
  const std::vector<AnalysedVariable>& variables = heading.window.variables;
  Members places;
  for (const std::string& name : names) {
    const auto found = std::ranges::find(variables, name, &AnalysedVariable::name);
    if (found == variables.end()) {
      heading.caveats.push_back(
          fmt::format("Left {} out of {}: it is absent or set aside.", in_quotes(name), key));
    } else {
      places.push_back(static_cast<Variable>(found - variables.begin()));
    }
  }
  std::ranges::sort(places);
  return places;
}

InformationMatrix measure_information(const MatrixSignals& signals, const MatrixOptions& options,
                                      const AnalysisOptions& analysis, ExecutionContext& context,
                                      MatrixReport& report) {
  std::vector<Members> modules;
  for (const auto& [name, variables] : options.modules) {
    Members members = places_of(variables, "module " + in_quotes(name), report.heading);
    if (members.size() < 2) continue;
    modules.push_back(std::move(members));
    report.module_names.push_back(name);
  }
  InformationMatrix matrix =
      information_matrix(signals.binnable(), modules, options.estimation, analysis, context);
  if (!matrix.verification || matrix.verification->shuffled.count == 0) return matrix;
  const Summary& shuffled = matrix.verification->shuffled;
  report.threshold = report.threshold.value_or(std::max(0.0, shuffled.largest));
  if (std::abs(shuffled.mean) > kTolerableBias) {
    report.heading.caveats.push_back(
        fmt::format("Shuffled data still give {:.2f} bits on average: some pairs have too many symbols for "
                    "their rows, and their figures are biased.",
                    shuffled.mean));
  }
  return matrix;
}

void note_thin_targets(const Members& targets, Heading& heading) {
  if (targets.empty()) return;
  heading.caveats.push_back(fmt::format(
      "Too few rows share each history of {}, so even a strong link into {} is understated and may be "
      "missing. "
      "Lower flow.history or network.source_history, name fewer signals in network.given, or use more rows.",
      first_and_others(heading.names(targets)), targets.size() > 1 ? "them" : "it"));
}

void note_undefined_pairs(MatrixReport& report) {
  const std::vector<double>& values = std::visit(
      [](const auto& matrix) -> const std::vector<double>& { return matrix.values; }, report.matrix);
  const std::size_t undefined =
      std::ranges::count_if(values, [](double bits) { return std::isnan(bits); }) - report.size();
  const bool ordered = std::holds_alternative<TransferMatrix>(report.matrix);
  if (undefined == 0) return;
  report.heading.caveats.push_back(fmt::format("Too few {}rows have all their values to measure {}.",
                                               ordered ? "consecutive " : "",
                                               counted(ordered ? undefined : undefined / 2, "pair")));
}

}  // namespace

MatrixReport make_matrix(std::string system, Window window, Measure measure, const MatrixOptions& options,
                         const CodingOptions& coding, const AnalysisOptions& analysis,
                         ExecutionContext& context) {
  const MatrixSignals signals(window, coding, options.changes);
  MatrixReport report;
  report.heading = make_heading(std::move(system), signals.summary(), {}, {});
  report.estimator = options.estimation.estimator;
  report.threshold = options.threshold;
  if (measure == Measure::mi) {
    report.matrix = measure_information(signals, options, analysis, context, report);
  } else {
    window.signals = {};
    report.given = places_of(options.given, "network.given", report.heading);
    report.matrix = transfer_matrix(signals.symbols(), window.breaks, report.given, options.estimation,
                                    analysis, context);
    note_thin_targets(std::get<TransferMatrix>(report.matrix).thin_targets, report.heading);
  }
  note_undefined_pairs(report);
  return report;
}

void check_matrix_settings(const Window& window, Measure measure, const MatrixOptions& options,
                           bool ordered) {
  const auto require = [&](const std::vector<std::string>& names, const std::string& key) {
    for (const std::string& name : names) {
      if (std::ranges::count(window.signals, name, &Signal::name) == 0)
        throw SettingsError(fmt::format("{}: the input has no variable {}", key, in_quotes(name)));
    }
  };
  if (measure == Measure::mi) {
    for (const auto& [name, variables] : options.modules) require(variables, "network.modules." + name);
    return;
  }
  require(options.given, "network.given");
  if (!ordered) throw SettingsError("input.ordered: transfer entropy needs rows in time order");
}

}  // namespace shoal
