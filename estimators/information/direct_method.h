#pragma once

// Slonim, Atwal, Tkacik and Bialek's way to estimate mutual information from few rows: the bare estimate
// runs high by a term in 1 / rows, which sub-samples reveal and a straight line removes.

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "estimators/information/pair_counts.h"
#include "kernels/progress.h"
#include "kernels/random.h"

namespace shoal {

// NaN is undefined: the pair has too few rows.
struct Estimate {
  double bits = NAN;
  double error = NAN;  // The standard deviation among the smallest sub-samples.
  std::size_t bins = 0;
  std::size_t rows = 0;
  std::size_t cells = 0;
};

// The finest level that can be trusted, b*, and the table that it was found on.
struct LevelBound {
  std::size_t bins = 2;
  double cells_per_row = 0;  // A pair with fewer rows or more symbols stops at a coarser level.
};

// Variables cut into so many equally filled bins. Those that are already discrete ignore the number.
using ColumnsAt = std::function<std::vector<Symbols>(std::size_t bins)>;

// All rows, as stretches of `stretch` neighbours in a random order.
std::vector<Row> shuffled_rows(std::size_t rows, std::size_t stretch, Random& random);

class DirectMethod {
 public:
  // Rows are left out in stretches, so that the line also finds the bias that comes of memory.
  DirectMethod(std::size_t rows, std::size_t stretch, std::uint64_t seed, Backend& backend,
               const Progress& progress);

  // The last level up to the bound that improves on the coarser ones by more than its error.
  [[nodiscard]] std::vector<Estimate> estimate(const ColumnsAt& columns, std::span<const Pair> pairs,
                                               const LevelBound& bound, std::string_view stage) const;

  // The last level, up to `max_bins`, before pairs of shuffled columns stop averaging zero.
  [[nodiscard]] LevelBound find_bound(const ColumnsAt& shuffled, std::span<const Pair> pairs,
                                      std::size_t max_bins) const;

 private:
  struct Draw {
    std::size_t size_class;
    std::vector<bool> left_out;
  };

  [[nodiscard]] std::vector<Estimate> extrapolate(std::span<const Symbols> columns,
                                                  std::span<const Pair> pairs,
                                                  const std::function<void(double)>& progress) const;

  std::vector<Draw> draws_;  // Smallest first; the last is every row.
  Backend& backend_;
  const Progress& progress_;
};

// The plug-in estimate on all rows.
std::vector<Estimate> bare_estimates(std::span<const Symbols> columns, std::span<const Pair> pairs,
                                     Backend& backend, const Progress& progress);

}  // namespace shoal
