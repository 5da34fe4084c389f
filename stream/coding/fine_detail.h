#pragma once

#include <span>

#include "estimators/analysis/observations.h"
#include "stream/coding/encoder.h"

namespace shoal {

// Of a signal in some of its window's rows. `symbols` are its own in those rows, with their gaps.
FineDetail fine_detail_of(const Signal& signal, const Encoder& encoder, Breaks breaks,
                          std::span<const Row> rows, const Symbols& symbols);

}  // namespace shoal
