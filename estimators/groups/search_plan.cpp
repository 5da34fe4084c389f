#include "estimators/groups/search_plan.h"

#include <algorithm>
#include <cmath>
#include <string>

#include "estimators/groups/hyress.h"
#include "estimators/information/combinations.h"
#include "estimators/significance/familywise_test.h"
#include "kernels/lattice.h"
#include "kernels/part_index.h"

namespace shoal {
namespace {

// What `auto` takes on.
constexpr std::size_t kWidestForTriples = 512;
constexpr std::size_t kWidestForQuadruples = 32;
constexpr double kMostLargerSubsets = 1000;  // Of each size above 4, each with all its surrogates.
constexpr double kMostRankedSubsets = 300'000;
constexpr std::size_t kWidestLattice = 22;
constexpr std::size_t kLargestAutomaticSize = 8;

// Hours on one core: more than this is taken for a mistake.
constexpr double kMostWork = 3e14;

std::size_t always_covered(std::size_t variables) {
  if (variables <= kWidestForQuadruples) return 4;
  return variables <= kWidestForTriples ? 3 : 2;
}

std::uint64_t evaluations_for(const StructureOptions& options, std::size_t variables) {
  return options.evaluations > 0 ? options.evaluations : default_evaluations(variables);
}

[[noreturn]] void refuse(const std::string& search, std::size_t variables, const std::string& remedy) {
  throw SearchTooLarge(search + " of " + std::to_string(variables) + " variables is too large: " + remedy);
}

// Refuses `size` unless fits(size), and names the largest that does.
template <class Fits>
void require_fit(const StructureOptions& options, std::size_t variables, std::size_t size, const Fits& fits) {
  if (fits(size)) return;
  std::size_t largest = 2;
  while (fits(largest + 1)) ++largest;
  const std::string bound = "structure.max_size=" + std::to_string(largest);
  if (options.search == Search::exhaustive) {
    refuse("an exhaustive search", variables,
           "set structure.search=auto, or structure.search=bounded with " + bound);
  }
  refuse("a search up to size " + std::to_string(size), variables,
         "set " + bound + ", or structure.search=auto");
}

}  // namespace

SearchPlan plan_ranking(const Frame& frame, const StructureOptions& options) {
  const std::size_t variables = frame.size();
  const auto rows = static_cast<double>(row_count(frame));
  const std::size_t proper = std::max<std::size_t>(variables, 1) - 1;
  if (options.search == Search::exhaustive ||
      (options.search == Search::automatic && variables <= kWidestLattice)) {
    // The GPU compares all pairs of rows, which only pays while rows are few.
    constexpr double kMostRowsForGpu = 5000;
    const double work =
        rows <= kMostRowsForGpu || variables > 26 ? std::ldexp(rows, static_cast<int>(variables)) : 0;
    return {.search = Search::exhaustive, .complete_size = proper, .supported_size = proper, .work = work};
  }
  const std::uint64_t evaluations =
      options.search == Search::bounded ? 0 : evaluations_for(options, variables);
  if (options.search == Search::hyress)
    return {.search = Search::hyress,
            .work = static_cast<double>(evaluations) * rows,
            .evaluations = evaluations};
  std::size_t size = std::min(options.max_size, proper);
  if (options.search == Search::automatic) {
    size = always_covered(variables);
    while (subsets_up_to(variables, size + 1) <= kMostRankedSubsets) ++size;
  } else {
    // Each subset's rest is counted too, which costs about as much as a hundred small tables.
    require_fit(options, variables, size, [&](std::size_t up_to) {
      return up_to <= always_covered(variables) || subsets_up_to(variables, up_to) * rows * 100 <= kMostWork;
    });
  }
  return {.search = Search::bounded,
          .complete_size = size,
          .supported_size = size,
          .work = subsets_up_to(variables, size) * rows,
          .evaluations = evaluations};
}

SearchPlan plan_calibrated(const Frame& frame, const StructureOptions& options, std::size_t table_bytes) {
  const std::size_t variables = frame.size();
  const auto rows = static_cast<double>(row_count(frame));
  const auto copies = static_cast<double>(surrogates_for(options.alpha) + 1);
  const auto work = [&](std::size_t up_to) {
    double total = 0;
    for (std::size_t size = 2; size <= up_to; ++size) {
      const double splits = std::ldexp(1, static_cast<int>(size));
      total += binomial(variables, size) * copies * (rows + 30 * splits);
    }
    return total;
  };
  const auto part_bytes = [&](std::size_t up_to) {
    return subsets_up_to(variables, up_to - 1) * copies * sizeof(Sum);
  };
  SearchPlan plan;
  if (options.search == Search::automatic) {
    plan.complete_size = std::min(always_covered(variables), variables);
    plan.supported_size = plan.complete_size;
    plan.complete_with_groups = false;
    while (plan.supported_size < std::min(variables, kLargestAutomaticSize) &&
           binomial(variables, plan.supported_size + 1) <= kMostLargerSubsets) {
      ++plan.supported_size;
    }
    plan.evaluations = evaluations_for(options, variables);
  } else if (options.search == Search::hyress) {
    plan = {.search = Search::hyress,
            .complete_size = 2,
            .supported_size = 2,
            .evaluations = evaluations_for(options, variables)};
  } else {
    plan.search = options.search;
    plan.complete_size =
        options.search == Search::exhaustive ? variables : std::min(options.max_size, variables);
    plan.supported_size = plan.complete_size;
    require_fit(options, variables, plan.complete_size, [&](std::size_t up_to) {
      return up_to <= always_covered(variables) || (up_to <= kMaxSplitSize && work(up_to) <= kMostWork &&
                                                    part_bytes(up_to) <= static_cast<double>(table_bytes));
    });
  }
  if (const double bytes = part_bytes(plan.supported_size); bytes > static_cast<double>(table_bytes)) {
    refuse("a search up to size " + std::to_string(plan.supported_size), variables,
           "its tables need " + std::to_string(std::llround(std::ceil(std::ldexp(bytes, -20)))) +
               " MiB; raise limits.table_memory, or set structure.search=bounded with structure.max_size=" +
               std::to_string(plan.supported_size - 1));
  }
  plan.work = work(plan.supported_size);
  return plan;
}

void require_surrogate_room(const Frame& frame, const AnalysisOptions& options, const SearchPlan& plan,
                            std::size_t table_bytes) {
  const bool with_flows = options.ordered && options.flow.enabled;
  if (options.structure.stop != Stop::calibrated && !with_flows) return;
  double bits_per_row = 0;  // One for each symbol of each copy, and flows copy a variable for each delay.
  for (const Column& column : frame) bits_per_row += std::min<Symbol>(column.alphabet, 32);
  bits_per_row *= static_cast<double>((surrogates_for(options.structure.alpha) + 1) *
                                      (with_flows ? options.flow.max_delay : 1));
  const auto rows = static_cast<double>(row_count(frame));
  const double rows_held = 8 * static_cast<double>(table_bytes) / bits_per_row;
  const double rows_scanned =
      options.structure.stop == Stop::calibrated ? rows * kMostWork / plan.work : rows;
  if (rows <= std::min(rows_held, rows_scanned)) return;
  refuse("a test over " + std::to_string(row_count(frame)) + " rows", frame.size(),
         "set window.size=" + std::to_string(static_cast<std::size_t>(std::min(rows_held, rows_scanned))) +
             " or less" + (rows_held < rows_scanned ? ", or raise limits.table_memory" : ""));
}

void require_lattice_room(std::size_t variables, std::size_t capacity) {
  const std::string otherwise = "structure.search=auto or bounded";
  if (variables > kMaxLatticeVariables) refuse("an exhaustive search", variables, "set " + otherwise);
  if (Lattice::bytes_for(variables) > capacity) {
    const std::size_t mebibytes = std::max<std::size_t>(Lattice::bytes_for(variables) >> 20U, 1);
    refuse("an exhaustive search", variables,
           "its table needs " + std::to_string(mebibytes) + " MiB; raise limits.table_memory, or set " +
               otherwise);
  }
}

}  // namespace shoal
