#pragma once

#include <optional>
#include <span>

#include "estimators/analysis/findings.h"
#include "estimators/ranks/series.h"

namespace shoal {

// Finds a factor, such as a load or a market, that three modules or more all follow, and regresses it out of
// its followers' scores. With fewer modules, it cannot be told from a tie between them. `tied` are the
// signals that ties connect, and `modules` those among them.
std::optional<Driver> remove_common_factor(std::span<Series> scores, const Members& tied,
                                           std::span<const Members> modules);

}  // namespace shoal
