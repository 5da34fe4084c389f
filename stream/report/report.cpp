#include "stream/report/report.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

namespace shoal {
namespace {

std::string_view explain(Caveat caveat) {
  switch (caveat) {
    case Caveat::rows_all_differ:
      return "Nearly every row is unique. The groups and flows hold, but the figures that compare a group "
             "with "
             "the rest (mutual information, RI and Tc) say little; go by integration and zI.";
    case Caveat::sparse_groups:
      return "Some group has nearly as many joint states as the window has rows, so its figures are "
             "rough; a longer window would firm them up.";
    case Caveat::few_transitions:
      return "There are too few consecutive rows to look for flows.";
  }
  return {};
}

}  // namespace

Heading make_heading(std::string system, WindowSummary window, Index index,
                     const std::vector<Caveat>& caveats) {
  std::vector<std::string> sentences;
  if (window.variables.size() < 2) {
    sentences.emplace_back("Fewer than two variables are usable, so there is nothing to compare.");
  }
  if (window.dropped_rows() > 0) {
    sentences.push_back(fmt::format("Left out {} with a missing value{}.",
                                    counted(window.dropped_rows(), "snapshot"),
                                    window.breaks > 0 ? ", or with no earlier value to change from" : ""));
  }
  std::vector<std::string> frozen;
  for (const AnalysedVariable& variable : window.variables) {
    if (variable.frozen_rows > 0) frozen.push_back(in_quotes(variable.name));
    if (variable.stand_ins == 0) continue;
    sentences.push_back(fmt::format("Took {} among the numbers of {} as missing.",
                                    counted(variable.stand_ins, "text or error value"),
                                    in_quotes(variable.name)));
  }
  if (!frozen.empty()) {
    sentences.push_back(
        fmt::format("Took as missing the values that {}{} repeated at the same moments as another signal.",
                    frozen.front(), frozen.size() > 1 ? " and " + counted(frozen.size() - 1, "other") : ""));
  }
  if (window.abandoned_intervals > 0) {
    sentences.push_back(
        fmt::format("Gave up {} of readings dated far ahead of the others; check the sources' clocks.",
                    counted(window.abandoned_intervals, "interval")));
  }
  for (const NamedGroup& group : window.named_groups) {
    for (const std::string& name : group.missing) {
      sentences.push_back(fmt::format("The known group {} lacks {}, which is absent or set aside.",
                                      in_quotes(group.name), in_quotes(name)));
    }
  }
  for (const Caveat caveat : caveats) sentences.emplace_back(explain(caveat));
  return {.system = std::move(system),
          .window = std::move(window),
          .index = index,
          .caveats = std::move(sentences)};
}

std::vector<std::string> Heading::names(const Members& members) const {
  std::vector<std::string> result;
  result.reserve(members.size());
  for (const Variable member : members) result.push_back(window.variables.at(member).name);
  return result;
}

bool Report::is_top_level(const Group& group) const {
  return std::ranges::none_of(findings.groups, [&](const Group& other) {
    return std::ranges::count(other.parts, group.subset.variables) > 0;
  });
}

Report make_report(std::string system, const CodedWindow& window, const AnalysisOptions& options,
                   ExecutionContext& context) {
  Report report;
  report.findings = window.calibration
                        ? window.calibration->analyze(window.summary, window.observations, options, context)
                        : analyze(window.observations, options, context);
  report.calibrated_on = window.calibration && report.findings.reused_a_null ? window.calibration->first()
                                                                             : window.summary.first;
  report.heading =
      make_heading(std::move(system), window.summary, options.structure.index, report.findings.caveats);
  for (std::size_t i = 1; i <= report.findings.groups.size(); ++i)
    report.group_ids.push_back(fmt::format("g{}", i));
  return report;
}

RankReport make_ranking(std::string system, const CodedWindow& window, const AnalysisOptions& options,
                        const RankOptions& wanted, ExecutionContext& context) {
  RankReport report;
  report.ranking = rank(window.observations.frame, options, wanted, context);
  report.heading =
      make_heading(std::move(system), window.summary, options.structure.index, report.ranking.caveats);
  return report;
}

std::string_view name_of(Role role) {
  constexpr std::array<std::string_view, 4> kNames{"none", "sender", "receiver", "both"};
  return kNames.at(static_cast<std::size_t>(role));
}

}  // namespace shoal
