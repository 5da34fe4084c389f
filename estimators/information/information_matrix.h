#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "estimators/analysis/analysis.h"
#include "estimators/information/network_options.h"
#include "estimators/information/symbols.h"

namespace shoal {

// A window's variables, which can be coded at any level.
struct BinnableColumns {
  enum class Kind : std::uint8_t { constant, discrete, binned };

  std::size_t rows = 0;
  std::vector<Kind> kinds;
  // In so many equally filled bins, if it is binned; 0 asks for the variable's own setting. From any thread.
  std::function<Symbols(Variable variable, std::size_t bins)> symbols;
  bool ordered = true;  // Whether the rows follow each other in time.
};

// Below, information is in bits, and NaN is undefined.

struct Summary {
  std::size_t count = 0;
  double mean = NAN;
  double deviation = NAN;
  double largest = NAN;
};

// Whether the corrected estimates can be believed.
struct Verification {
  Summary shuffled;          // Estimates for shuffled variables, which should be 0.
  Summary two_thirds;        // What leaving out a third of the rows adds to an estimate.
  double share_moved = NAN;  // Of those, by more than kMovedBits either way.
};
inline constexpr double kMovedBits = 0.1;

struct Triplet {
  std::array<Variable, 3> variables{};
  std::array<double, 3> orders{};  // I(x; y, z) + I(y; z), with each variable as x.

  [[nodiscard]] double bits() const { return (orders[0] + orders[1] + orders[2]) / 3; }
  [[nodiscard]] double spread() const;  // The highest order less the lowest.
};

// A module's pairs or triplets, set against ones drawn from all variables.
struct Contrast {
  double mean = NAN;
  double random_mean = NAN;
  double share_above = NAN;  // Of the module's, above `random_mean`.
};

struct ModuleInformation {
  Members variables;
  double multi_information = NAN;  // Of all its variables. The corrected estimator stops at three.
  std::vector<Triplet> triplets;
  Contrast of_pairs;
  Contrast of_triplets;
};

// Matrices are symmetric, and indexed by row x variables + column.
struct InformationMatrix {
  std::vector<double> values;
  std::vector<Count> rows;  // That each pair has; empty if no value is missing.
  std::vector<ModuleInformation> modules;

  // The rest is empty with the plug-in estimator.
  std::vector<double> errors;
  std::vector<double> p;                  // Allows for all pairs.
  double alpha = 0;                       // The largest p of a link.
  std::vector<std::uint8_t> bins;         // 0 where neither variable is binned.
  std::optional<std::size_t> pair_bound;  // b*.
  std::optional<std::size_t> triplet_bound;
  std::optional<Verification> verification;
};

// Mutual information between all pairs, and multi-information among the triplets of each module.
InformationMatrix information_matrix(const BinnableColumns& data, std::span<const Members> modules,
                                     const NetworkOptions& options, const AnalysisOptions& analysis,
                                     ExecutionContext& context);

}  // namespace shoal
