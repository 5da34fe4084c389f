#pragma once

// Device code that turns the sums of a batch into hits.

#include "kernels/backend.h"
#include "kernels/cuda/counting_kernels.h"
#include "kernels/cuda/device.h"
#include "kernels/part_index.h"
#include "kernels/scores.h"

namespace shoal::cuda {

// Writes numbers[item << size | part] for each part of each subset that is small enough to be kept.
struct NumberParts {
  const Variable* members;
  unsigned size;
  std::size_t largest_kept;
  const std::uint32_t* terms;
  std::size_t variables;
  std::uint32_t* numbers;

  SHOAL_DEVICE void operator()(std::size_t i) const {
    const auto part = static_cast<unsigned>(i & ((1U << size) - 1));
    if (part == 0 || count_bits(part) > largest_kept) return;
    numbers[i] = part_number(terms, variables, members + (i >> size) * size, size, part);
  }
};

// One thread finds the weakest split of one copy of one subset, and keeps its sum for larger subsets.
struct WeakestSplits {
  const Sum* sums;
  const std::uint32_t* numbers;
  unsigned size;
  bool keep;
  std::uint32_t copies;
  Sum all_rows;
  Sum* part_sums;
  Root* roots;

  SHOAL_DEVICE void operator()(std::size_t i) const {
    const std::uint32_t* number = numbers + (std::size_t{static_cast<std::uint32_t>(i) / copies} << size);
    Sum* of_copy = part_sums + static_cast<std::uint32_t>(i) % copies;
    const unsigned whole = (1U << size) - 1;
    if (keep) of_copy[std::size_t{number[whole]} * copies] = sums[i];
    Sum lost = 0;
    for (unsigned part = 1; part <= whole / 2; ++part) {
      const Sum parts =
          of_copy[std::size_t{number[part]} * copies] + of_copy[std::size_t{number[whole ^ part]} * copies];
      lost = parts > lost ? parts : lost;
    }
    roots[i] = root_of(all_rows + sums[i] - lost);
  }
};

// The batch holds, for each transfer, the source with the past and future, then the source with the past.
struct TransferRoots {
  Batch batch;
  const Sum* sums;
  Root* roots;

  SHOAL_DEVICE void operator()(std::size_t i) const {
    const std::size_t transfer = static_cast<std::uint32_t>(i) / batch.copies;
    const Sum* with_future = sums + transfer * batch.copies + i;
    const Variable* members = batch.members + 4 * transfer;
    const Sum base = batch.columns[members[2]].sum - batch.columns[members[0]].sum;
    roots[i] = root_of(base + with_future[0] - with_future[batch.copies]);
  }
};

struct FindHits {
  const Root* roots;
  Cutoffs cutoffs;
  std::uint32_t first_item;
  Outbox<Hit> hits;

  SHOAL_DEVICE void operator()(std::size_t i) const {
    find_hits(roots + i * cutoffs.copies, cutoffs, [&](std::uint32_t copy, double z) {
      hits.push({first_item + static_cast<std::uint32_t>(i), copy, z});
    });
  }
};

}  // namespace shoal::cuda
