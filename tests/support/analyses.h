#pragma once

#include <algorithm>
#include <numeric>
#include <set>

#include "estimators/analysis/analysis.h"

namespace shoal::testing {

inline Observations unbroken(Frame frame) { return {.frame = std::move(frame)}; }

inline Engine& cpu_engine() {
  static Engine engine({.backend = BackendChoice::cpu, .on_fallback = {}});
  return engine;
}

inline Findings analyzed(const Observations& window, const AnalysisOptions& options = {},
                         Engine& engine = cpu_engine()) {
  ExecutionContext context{engine, "", ignore_progress, {}};
  return analyze(window, options, context);
}

inline Ranking ranked(const Frame& frame, const AnalysisOptions& options, const RankOptions& wanted = {},
                      Engine& engine = cpu_engine()) {
  ExecutionContext context{engine, "ranked", ignore_progress, {}};
  return rank(frame, options, wanted, context);
}

inline AnalysisOptions by(Index index, Search search = Search::automatic, Stop stop = Stop::calibrated) {
  AnalysisOptions options;
  options.structure.index = index;
  options.structure.search = search;
  options.structure.stop = stop;
  return options;
}

inline std::set<Members> top_level(const Findings& findings) {
  std::set<Members> groups;
  for (const Group& group : findings.groups) {
    for (const Members& part : group.parts) groups.erase(part);
    groups.insert(group.subset.variables);
  }
  return groups;
}

}  // namespace shoal::testing
