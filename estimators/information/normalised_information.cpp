#include "estimators/information/normalised_information.h"

#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <numbers>

#include "kernels/backend.h"

namespace shoal {

std::vector<double> normalised_information(const Frame& frame, const Members& variables) {
  if (variables.size() < 2) return {};
  Subsets subsets;
  for (const Variable variable : variables) subsets.add({variable});
  for (std::size_t i = 1; i < variables.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) subsets.add({variables[i], variables[j]});
  }
  // Isolated, so that the wait for its loops takes up none of the caller's other tasks.
  const std::vector<Sum> sums =
      tbb::this_task_arena::isolate([&] { return make_cpu_backend()->load(frame, {})->sums(subsets); });

  const std::size_t rows = row_count(frame);
  const Sum one_cell = n_log_n(rows);
  const auto entropy = [&](std::size_t subset) {
    return to_bits(static_cast<double>(one_cell - sums[subset]), rows);
  };
  std::vector<double> shares;
  for (std::size_t i = 1; i < variables.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      const double information = entropy(i) + entropy(j) - entropy(variables.size() + shares.size());
      // What independent variables show on average, to first order.
      const double bias = (frame[variables[i]].alphabet - 1.0) * (frame[variables[j]].alphabet - 1.0) /
                          (2 * std::numbers::ln2 * static_cast<double>(rows));
      // Against the smaller, a signal that hardly moves would seem tied to everything.
      const double most = std::max(entropy(i), entropy(j));
      shares.push_back(information > bias && most > bias ? (information - bias) / (most - bias) : 0);
    }
  }
  return shares;
}

}  // namespace shoal
