#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "estimators/analysis/analysis.h"
#include "estimators/flow/indirect.h"
#include "estimators/information/network_options.h"
#include "estimators/information/symbols.h"

namespace shoal {

// Matrices are indexed by from x signals + to. NaN is undefined.
struct TransferMatrix {
  std::vector<double> values;
  std::size_t transitions = 0;
  Members thin_targets;  // Those whose pasts are too many for the transitions, which hides flows into them.

  // The rest is empty with the plug-in estimator.
  std::vector<std::uint8_t> delays;  // 0 is undefined.
  std::vector<double> p;             // Allows for all pairs and delays.
  std::vector<TransferLink> links;   // The significant pairs, strongest first.
};

// Transfer entropy between all ordered pairs, each on the transitions where it has all its values.
// No transition crosses a break. Every pair is conditioned on the last step of `given`.
// Throws SearchTooLarge.
TransferMatrix transfer_matrix(std::span<const Symbols> signals, Breaks breaks, const Members& given,
                               const NetworkOptions& network, const AnalysisOptions& analysis,
                               ExecutionContext& context);

}  // namespace shoal
