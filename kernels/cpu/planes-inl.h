// Count tables by AND and population count. Highway includes this once for each target.
#if defined(SHOAL_KERNELS_CPU_PLANES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHOAL_KERNELS_CPU_PLANES_INL_H
#undef SHOAL_KERNELS_CPU_PLANES_INL_H
#else
#define SHOAL_KERNELS_CPU_PLANES_INL_H
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <array>

#include "kernels/cpu/vector_kernels.h"

HWY_BEFORE_NAMESPACE();
namespace shoal::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// How many rows each of up to four consecutive planes shares with `other`.
template <std::size_t kPlanes>
HWY_INLINE void count_tile(const std::uint64_t* planes, const std::uint64_t* other, std::size_t words,
                           Count* HWY_RESTRICT counts) {
  const hn::CappedTag<std::uint8_t, 8 * kPlaneAlignment> bytes;
  const hn::CappedTag<std::uint64_t, kPlaneAlignment> longs;
  const std::size_t length = words * sizeof(std::uint64_t);
  const std::size_t longest_run = 31 * hn::Lanes(bytes);  // Before a byte's tally could overflow.
  const auto* plane = reinterpret_cast<const std::uint8_t*>(planes);
  const auto* mask = reinterpret_cast<const std::uint8_t*>(other);
  std::fill_n(counts, kPlanes, 0);
  for (std::size_t at = 0; at < length;) {
    auto first = hn::Zero(bytes);
    auto second = first;
    auto third = first;
    auto fourth = first;
    for (const std::size_t end = std::min(length, at + longest_run); at < end; at += hn::Lanes(bytes)) {
      const auto rows = hn::Load(bytes, mask + at);
      const auto shared = [&](std::size_t i) HWY_ATTR {
        return hn::PopulationCount(hn::And(rows, hn::Load(bytes, plane + i * length + at)));
      };
      first = hn::Add(first, shared(0));
      if constexpr (kPlanes > 1) second = hn::Add(second, shared(1));
      if constexpr (kPlanes > 2) third = hn::Add(third, shared(2));
      if constexpr (kPlanes > 3) fourth = hn::Add(fourth, shared(3));
    }
    // The four tallies ride in one word, so that lanes are summed once.
    auto packed = hn::SumsOf8(first);
    if constexpr (kPlanes > 1) packed = hn::Or(packed, hn::ShiftLeft<16>(hn::SumsOf8(second)));
    if constexpr (kPlanes > 2) packed = hn::Or(packed, hn::ShiftLeft<32>(hn::SumsOf8(third)));
    if constexpr (kPlanes > 3) packed = hn::Or(packed, hn::ShiftLeft<48>(hn::SumsOf8(fourth)));
    const std::uint64_t tallies = hn::GetLane(hn::SumOfLanes(longs, packed));
    for (std::size_t i = 0; i < kPlanes; ++i) counts[i] += tallies >> (16 * i) & 0xFFFFU;
  }
}

HWY_INLINE void count_planes(const std::uint64_t* planes, std::size_t plane_count, const std::uint64_t* other,
                             std::size_t words, Count* HWY_RESTRICT counts) {
  std::size_t done = 0;
  for (; done + 4 <= plane_count; done += 4)
    count_tile<4>(planes + done * words, other, words, counts + done);
  if (plane_count - done == 3) count_tile<3>(planes + done * words, other, words, counts + done);
  if (plane_count - done == 2) count_tile<2>(planes + done * words, other, words, counts + done);
  if (plane_count - done == 1) count_tile<1>(planes + done * words, other, words, counts + done);
}

// Joins the prefix's members in the scratch planes. Returns them as one variable.
HWY_INLINE Planes join_prefix(const PlaneFan& fan, Count* counts) {
  Planes joint = fan.prefix.front();
  for (const Planes& member : fan.prefix.subspan(1)) {
    // Downwards, because symbol 0's cells overwrite the planes that the others are made from.
    for (std::size_t symbol = member.alphabet; symbol-- > 0;) {
      const std::uint64_t* rows = member.words + symbol * fan.words;
      count_planes(joint.words, joint.alphabet, rows, fan.words, counts + symbol * joint.alphabet);
      for (std::size_t cell = 0; cell < joint.alphabet; ++cell) {
        const std::uint64_t* from = joint.words + cell * fan.words;
        std::uint64_t* to = fan.scratch + (symbol * joint.alphabet + cell) * fan.words;
        const hn::CappedTag<std::uint64_t, kPlaneAlignment> longs;
        for (std::size_t word = 0; word < fan.words; word += hn::Lanes(longs)) {
          hn::Store(hn::And(hn::Load(longs, from + word), hn::Load(longs, rows + word)), longs, to + word);
        }
      }
    }
    joint = {fan.scratch, counts, joint.alphabet * member.alphabet};
  }
  return joint;
}

// The table's last row and last column follow from its margins. kCells is 0 if it is not known in advance.
template <std::size_t kCells>
HWY_INLINE void sum_tails(const PlaneFan& fan, const Planes& prefix, Sum* HWY_RESTRICT sums,
                          std::size_t stride) {
  const std::size_t cells = kCells > 0 ? kCells : prefix.alphabet;
  const std::size_t words = fan.words;
  const Sum* n_log_n = fan.n_log_n;
  for (const Planes& tail : fan.tails) {
    std::array<Count, (kCells > 0 ? kCells : kMostPlaneCells)> uncounted;  // NOLINT(*-member-init)
    decltype(uncounted) counts;                                            // NOLINT(*-member-init)
    for (std::size_t cell = 0; cell < cells; ++cell) uncounted[cell] = prefix.counts[cell];
    Sum sum = 0;
    for (std::size_t symbol = 0; symbol + 1 < tail.alphabet; ++symbol) {
      count_planes(prefix.words, cells - 1, tail.words + symbol * words, words, counts.data());
      Count last = tail.counts[symbol];
      for (std::size_t cell = 0; cell + 1 < cells; ++cell) {
        sum += n_log_n[counts[cell]];
        uncounted[cell] -= counts[cell];
        last -= counts[cell];
      }
      sum += n_log_n[last];
      uncounted[cells - 1] -= last;
    }
    for (std::size_t cell = 0; cell < cells; ++cell) sum += n_log_n[uncounted[cell]];
    *sums = sum;
    sums += stride;
  }
}

inline void plane_sums(const PlaneFan& fan, Sum* sums, std::size_t stride) {
  std::array<Count, kMostPlaneCells> counts;  // NOLINT(*-member-init)
  const Planes prefix = join_prefix(fan, counts.data());
  switch (prefix.alphabet) {
    case 3:
      return sum_tails<3>(fan, prefix, sums, stride);
    case 4:
      return sum_tails<4>(fan, prefix, sums, stride);
    case 9:
      return sum_tails<9>(fan, prefix, sums, stride);
    default:
      return sum_tails<0>(fan, prefix, sums, stride);
  }
}

}  // namespace shoal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
