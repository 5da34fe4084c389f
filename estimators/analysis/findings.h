#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "estimators/analysis/options.h"
#include "estimators/significance/calibration.h"
#include "kernels/subsets.h"

namespace shoal {

// Information is in bits. An absent figure is undefined, or was not asked for.
struct ScoredSubset {
  Members variables;
  double entropy = 0;
  double integration = 0;
  std::optional<double> rescaled_integration;  // From 0 to 1.
  double mutual_information = 0;               // With the rest of the system.
  std::optional<double> ri;
  std::optional<double> tc;
  std::optional<double> zi;
  std::optional<double> p;  // Only the calibrated rule gives one.

  bool operator==(const ScoredSubset&) const = default;
};

enum class Role : std::uint8_t { none, sender, receiver, both };

// One merge of the iterated sieve. Its figures treat each part as one variable.
struct Group {
  ScoredSubset subset;
  std::vector<Members> parts;    // Lone variables and earlier groups.
  double total_integration = 0;  // Among all its variables, whatever the parts.
  Role role = Role::none;        // In the significant flows.

  bool operator==(const Group&) const = default;
};

// A group at the level to look at: its members are tied to each other more than to the rest.
struct Module {
  Members variables;
  // Mean affinities, on the scale of a correlation. The papers' rule measures none.
  std::optional<double> within;
  std::optional<double> outside;

  bool operator==(const Module&) const = default;
};

// Something that many signals follow at once.
struct Driver {
  Members followers;
  std::optional<double> period;  // In snapshots, if it is a cycle.
  double share = 0;              // Of a follower's variance, on average.

  bool operator==(const Driver&) const = default;
};

// The subset that came closest, in a window that has no group.
struct NearMiss {
  Members variables;
  double p = 1;
  bool shared_steps = false;  // It beat chance, but its members only change at the same moments.

  bool operator==(const NearMiss&) const = default;
};

// A group that the user named.
struct KnownGroup {
  ScoredSubset subset;
  Members loose;  // Those with no significant tie to the others.

  bool operator==(const KnownGroup&) const = default;
};

struct Flow {
  Members from;
  Members to;
  double te = 0;  // Less the surrogates' mean.
  double d = 0;   // 1 if nothing flows back.
  std::size_t delay = 0;
  double p = 0;
  Members with{};  // For a joint driver, the other source, without which this one tells little.

  bool operator==(const Flow&) const = default;
};

// What a search covered.
struct Coverage {
  Search search = Search::bounded;  // Never `automatic`.
  std::size_t max_size = 0;         // Every subset up to this size was scored in the first round.
  std::uint64_t evaluated = 0;      // Subsets scored, over all rounds.
  std::size_t surrogates = 0;
  std::uint64_t screened_out = 0;      // Of the evaluated, by a few surrogates, under a reused null.
  std::size_t hyress_max_size = 0;     // HyReSS sought larger subsets, up to this size,
  std::uint64_t hyress_evaluated = 0;  // with this many of the evaluations.

  void add_hyress(std::uint64_t evaluations, std::size_t largest) {
    evaluated += evaluations;
    hyress_evaluated += evaluations;
    if (evaluations > 0 && largest > hyress_max_size) hyress_max_size = largest;
  }

  bool operator==(const Coverage&) const = default;
};

// Where the window is too short for a figure to mean much.
enum class Caveat : std::uint8_t {
  rows_all_differ,  // Nearly every row is unique, so the index in use, RI or Tc, says little.
  sparse_groups,    // Some module has nearly as many joint states as there are rows.
  few_transitions,  // Too few consecutive rows to look for flows.
  thin_pasts,       // Too few rows share each past of a target for a flow into it to show.
  faint_ties,       // Some members joined by ties that beat chance only together.
};

struct Findings {
  std::vector<Group> groups;    // Every level of the hierarchy, in the order of merging.
  std::vector<Module> modules;  // Disjoint, and each one of the groups.
  std::vector<Driver> drivers;
  std::optional<NearMiss> nearest;
  std::vector<ScoredSubset> subsets;  // The first sieve's best survivors.
  std::vector<Flow> flows;            // Significant ones, strongest first.
  std::vector<KnownGroup> known;      // As in Observations::known.
  Index index = Index::tc;            // The one that was used.
  Coverage coverage;
  std::vector<Caveat> caveats;
  Calibration calibration;  // For later windows to reuse. Empty if this one was offered another's.
  bool reused_a_null = false;

  bool operator==(const Findings&) const = default;
};

struct Ranking {
  std::vector<ScoredSubset> subsets;  // Best first.
  Index index = Index::tc;            // The one that was used.
  Coverage coverage;
  std::vector<Caveat> caveats;

  bool operator==(const Ranking&) const = default;
};

}  // namespace shoal
