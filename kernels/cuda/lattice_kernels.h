#pragma once

// Device code for the table of every subset.

#include "kernels/cuda/device.h"
#include "kernels/lattice_ranking.h"
#include "kernels/sliced_rows.h"
#include "kernels/sums.h"

namespace shoal::cuda {

// Adds and removes rows. A row with n partners on a subset, earlier rows that agree with it there, is
// worth (n + 1) log (n + 1) - n log n.
//
// A block takes a tile of subsets that differ only in the lowest variables, and a share of the rows. For
// each row it lists the partners on the tile's other variables, who are few or none in most tiles. Each
// thread then counts them for 16 subsets at once, a byte for each.
struct ApplyRows {
  static constexpr unsigned kThreads = 256;
  static constexpr unsigned kThreadBits = 4;
  static constexpr unsigned kTileBits = kThreadBits + 8;
  static constexpr unsigned kPerThread = 1U << kThreadBits;
  static constexpr unsigned kListed = 2048;  // Rows looked at between barriers.

  struct alignas(16) Bytes {
    std::uint32_t words[kPerThread / 4];
  };
  struct Shared {
    Bytes within[kPerThread];  // For each agreement, a 1 for every subset within it.
    std::uint16_t partners[kListed];
    // Used in turn, so that one barrier serves to fill one, read it and clear the next.
    unsigned partner_counts[3];
  };

  const Mask* words;
  std::size_t depth;
  Row first_leaving;
  Row first_entering;
  Row first_row;  // This launch applies the rows from here
  Row end_row;    // to here, which all leave or all enter,
  Row shares;     // each tile's being dealt among this many blocks.
  std::size_t subsets;
  const Sum* worths;  // Of a row, by its number of partners.
  Sum* table;

  template <class Block>
  SHOAL_DEVICE void operator()(const Block& block, Shared& shared) const {
    const auto tile = static_cast<Mask>(block.index() / shares << kTileBits);
    typename Block::template Local<Counter> tallies;
    block.step([&](unsigned thread) {
      tallies[thread] = {};
      if (thread < 3) shared.partner_counts[thread] = 0;
      if (thread < kPerThread) shared.within[thread] = subsets_within(thread);
    });
    unsigned turn = 0;
    for (Row row = first_row + block.index() % shares; row < end_row; row += shares) {
      bool met = false;
      for (Row first = 0; first < row; first += kListed, turn = (turn + 1) % 3) {
        block.step([&](unsigned thread) { list_partners(thread, tile, row, first, turn, shared); });
        const unsigned count = shared.partner_counts[turn];
        if (count == 0) continue;
        met = true;
        block.step([&](unsigned thread) { count_partners(thread, count, shared, tallies[thread]); });
      }
      if (met) block.each([&](unsigned thread) { settle_row(tallies[thread]); });
    }
    block.each([&](unsigned thread) {
      SHOAL_UNROLL
      for (unsigned i = 0; i < kPerThread; ++i) {
        const std::size_t mask = tile + thread * kPerThread + i;
        const Sum sum = tallies[thread].sums[i];
        if (sum != 0 && mask < subsets)
          fetch_add(reinterpret_cast<Word*>(table + mask),
                    static_cast<Word>(first_row < first_entering ? -sum : sum));
      }
    });
  }

 private:
  struct Counter {
    Count partners[kPerThread];
    Sum sums[kPerThread];
  };

  SHOAL_DEVICE static Bytes subsets_within(unsigned agreed) {
    Bytes bytes{};
    SHOAL_UNROLL
    for (unsigned i = 0; i < kPerThread; ++i)
      bytes.words[i / 4] |= ((i & ~agreed) == 0 ? 1U : 0U) << (i % 4 * 8);
    return bytes;
  }

  SHOAL_DEVICE void list_partners(unsigned thread, Mask tile, Row row, Row first, unsigned turn,
                                  Shared& shared) const {
    if (thread == 0) shared.partner_counts[(turn + 1) % 3] = 0;
    const Row end = row - first < kListed ? row : first + kListed;
    for (Row other = first + thread; other < end; other += kThreads) {
      const Mask agreed = depth == 2 ? agreement(words, 2, row, other) : agreement(words, depth, row, other);
      if ((tile & ~agreed) != 0) continue;
      if (row >= first_entering && other >= first_leaving && other < first_entering) continue;
      shared.partners[fetch_add(&shared.partner_counts[turn], 1U)] = static_cast<std::uint16_t>(agreed);
    }
  }

  SHOAL_DEVICE static void count_partners(unsigned thread, unsigned count, const Shared& shared,
                                          Counter& tally) {
    for (unsigned first = 0; first < count; first += 255) {
      Bytes bytes{};
      for (unsigned i = first; i < count && i < first + 255; ++i) {
        const unsigned agreed = shared.partners[i];
        if ((thread << kThreadBits & ~agreed) != 0) continue;
        const Bytes ones = shared.within[agreed % kPerThread];
        SHOAL_UNROLL
        for (unsigned word = 0; word < kPerThread / 4; ++word) bytes.words[word] += ones.words[word];
      }
      if (bytes.words[0] == 0) continue;
      SHOAL_UNROLL
      for (unsigned i = 0; i < kPerThread; ++i)
        tally.partners[i] += bytes.words[i / 4] >> (i % 4 * 8) & 0xFFU;
    }
  }

  SHOAL_DEVICE void settle_row(Counter& tally) const {
    if (tally.partners[0] == 0) return;  // The thread's smallest subset has the most.
    SHOAL_UNROLL
    for (unsigned i = 0; i < kPerThread; ++i) {
      tally.sums[i] += worths[tally.partners[i]];
      tally.partners[i] = 0;
    }
  }
};

// Passes on every subset that outranks the cutoff. Runs of masks are visited in a scattered order, so that
// the first to fill the outbox are a fair sample.
struct SelectAbove {
  static constexpr unsigned kRunBits = 5;
  Scorer scorer;
  RankedMask cutoff;
  Outbox<RankedMask> selected;

  SHOAL_DEVICE void operator()(std::size_t i) const {
    const std::size_t scattered = (i >> kRunBits) * 0x9E3779B1U << kRunBits | (i & ((1U << kRunBits) - 1));
    RankedMask ranked;
    const auto mask = static_cast<Mask>(scattered & ((std::size_t{1} << scorer.variables) - 1));
    if (scorer.beats(mask, cutoff, ranked)) selected.push(ranked);
  }
};

struct GatherSums {
  const Sum* table;
  const Mask* masks;
  Sum* sums;

  SHOAL_DEVICE void operator()(std::size_t i) const { sums[i] = table[masks[i]]; }
};

}  // namespace shoal::cuda
