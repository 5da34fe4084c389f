#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "kernels/backend.h"
#include "kernels/subsets.h"

namespace shoal {

// The pairs of distinct rows that differ in only a few places. The rest of a small subset tells all other
// rows apart, so its table follows from the whole system's and these, without counting.
class NearRows {
 public:
  // Finds those that differ in up to `reach` places. Nothing where the system is so narrow that counting is
  // quicker. `whole` is the table of all the places.
  static std::optional<NearRows> find(const Frame& frame, const Members& places, const CountTable& whole,
                                      std::size_t reach, LoadedFrame& loaded);

  [[nodiscard]] std::size_t reach() const { return reach_; }
  // The sum of the subset's rest, less the whole system's.
  Sum gain_without(std::span<const Variable> subset);

 private:
  struct Pair {
    Symbol earlier;  // Cells of the whole table.
    Symbol later;
  };
  struct Pairs {
    std::vector<Pair> cells;
    Subsets differences;
  };

  NearRows(std::size_t places, const CountTable& whole, std::size_t reach);

  std::size_t reach_;
  std::vector<Count> counts_;
  NLogN n_log_n_;
  std::vector<Pairs> by_first_difference_;
  std::vector<Count> joining_;  // By cell: the rows of earlier cells that join it. Zero between calls.
  std::vector<Symbol> joined_;
};

}  // namespace shoal
