#include "kernels/surrogates.h"

#include <algorithm>
#include <numeric>

#include "kernels/random.h"

namespace shoal {
namespace {

// Each cut breaks the column's memory once. Among hundreds of fresh starts that is lost in the noise,
// but it would make a valve that moves twice a window look livelier than it is.
std::size_t block_count(const Column& column) {
  constexpr double kFreshStartsPerBlock = 15;
  const auto rows = static_cast<double>(column.symbols.size());
  double chance_of_repeat = 0;
  for (const Count count : symbol_counts(column)) chance_of_repeat += (count / rows) * (count / rows);
  if (chance_of_repeat >= 1) return 1;
  const auto changes = static_cast<double>(count_changes(column));
  const double fresh_starts = std::min(rows, changes / (1 - chance_of_repeat));
  return std::clamp<std::size_t>(static_cast<std::size_t>(fresh_starts / kFreshStartsPerBlock), 1,
                                 kMaxBlocks);
}

Rearrangement draw(std::size_t rows, std::size_t blocks, Random& random) {
  std::vector<std::size_t> order(blocks);
  std::iota(order.begin(), order.end(), 0);
  random.shuffle(order);
  const std::size_t rotation = random.below(rows);
  Rearrangement plan{};
  for (const std::size_t block : order) {
    const std::size_t start = rows * block / blocks;
    const auto length = static_cast<Row>(rows * (block + 1) / blocks - start);
    const auto first = static_cast<Row>((start + rotation) % rows);
    const Row before_wrap = std::min(length, static_cast<Row>(rows - first));
    plan.stretches[plan.count++] = {first, before_wrap};
    if (before_wrap < length) plan.stretches[plan.count++] = {0, length - before_wrap};
  }
  return plan;
}

}  // namespace

std::vector<Rearrangement> rearrangements(const Column& column, Variable variable,
                                          const Surrogates& surrogates) {
  const std::size_t rows = column.symbols.size();
  std::vector<Rearrangement> plans{{1, {{0, static_cast<Row>(rows)}}}};
  if (variable < surrogates.intact || surrogates.count == 0) return plans;
  const std::size_t blocks = block_count(column);
  Random random(surrogates.seed, variable);
  while (plans.size() < surrogates.copies()) plans.push_back(draw(rows, blocks, random));
  return plans;
}

}  // namespace shoal
