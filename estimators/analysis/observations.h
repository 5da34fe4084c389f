#pragma once

#include <vector>

#include "kernels/frame.h"
#include "kernels/subsets.h"

namespace shoal {

// What a variable's symbols leave out.
struct FineDetail {
  // What was binned, in up to 256 ordered grades. Empty if the values have no order.
  Column grades{};
  std::vector<Row> filled{};  // Rows that had no value, and hold a stand-in. Ascending.
  std::vector<Row> steps{};   // Rows at which it took a new value, if it seldom does. Ascending.

  bool operator==(const FineDetail&) const = default;
};

// One window's rows. No column is constant; there may be none.
struct Observations {
  Frame frame;
  std::vector<Row> breaks{};
  std::vector<Members> known{};       // Groups to score whatever the search finds, of two or more each.
  std::vector<FineDetail> details{};  // One for each column. With none, only the symbols are counted.
  std::vector<Row> snapshots{};       // Each row's place in the window, if some were left out.

  bool operator==(const Observations&) const = default;
};

}  // namespace shoal
