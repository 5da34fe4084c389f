#pragma once

#include "kernels/progress.h"
#include "kernels/sliced_rows.h"
#include "kernels/sums.h"

namespace shoal::cpu {

// Takes the leaving rows out of a table of every subset's sum, and puts the entering ones in.
void slide_lattice(const RowChange& change, unsigned variables, Sum* table, const Progress& progress);

}  // namespace shoal::cpu
