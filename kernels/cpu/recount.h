#pragma once

#include <span>

#include "kernels/progress.h"
#include "kernels/sliced_rows.h"
#include "kernels/sums.h"

namespace shoal::cpu {

// Fills a table of zeros with the sum of every subset. Equal rows are neighbours.
void recount_lattice(const SlicedRows& rows, std::span<const Symbol> alphabets, Sum* table,
                     const Progress& progress);

}  // namespace shoal::cpu
