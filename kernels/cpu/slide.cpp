#include "kernels/cpu/slide.h"

#include <oneapi/tbb/parallel_invoke.h>

#include <algorithm>

#include "kernels/cpu/descent.h"
#include "kernels/cpu/tuples.h"

namespace shoal::cpu {
namespace {

// A list belongs to one changed row, and holds its agreement with each row that shares its cell so far.
// With n such partners on a subset, the row is worth (n + 1) log (n + 1) - n log n there. The list's weight
// is 1 for an entering row and -1 for a leaving one.
class Partners {
 public:
  explicit Partners(const Sum* n_log_n) : n_log_n_(n_log_n) {}

  static Settle settle(const List& list, unsigned left) {
    if (list.size <= std::min(kMostPartners, 1 + left * 2 / 3)) return Settle::closed_form;
    return left <= 4 || std::size_t{8} * list.size >> left > 0 ? Settle::densely : Settle::later;
  }

  void deposit(const List& list, unsigned left, Sum* slice) const {
    if (list.weight > 0) {
      deposit_tuples<1>(list.items, list.size, unit_terms_, left, slice);
    } else {
      deposit_tuples<-1>(list.items, list.size, unit_terms_, left, slice);
    }
  }

  void count_densely(std::span<const List> lists, unsigned left, Sum* slice) {
    const std::size_t size = std::size_t{1} << left;
    for (const List& list : lists) {
      counts_.assign(size, 0);
      for (const Mask agreed : std::span(list.items, list.size)) ++counts_[agreed & (size - 1)];
      superset_totals(counts_.data(), left);
      const Sum* after = n_log_n_ + (list.weight > 0 ? 1 : 0);
      const Sum* before = n_log_n_ + (list.weight > 0 ? 0 : 1);
      for (std::size_t mask = 0; mask < size; ++mask)
        slice[mask] += after[counts_[mask]] - before[counts_[mask]];
    }
  }

  static void take(const List& list, unsigned variable, std::uint32_t* room, std::vector<List>& lists) {
    std::uint32_t kept = 0;
    for (const Mask agreed : std::span(list.items, list.size)) {
      room[kept] = agreed;
      kept += agreed >> variable & 1U;
    }
    if (kept > 0) lists.push_back({room, kept, list.weight});
  }

 private:
  const Sum* n_log_n_;
  const Sum* unit_terms_ = unit_terms().data();
  std::vector<Count> counts_;
};

// The walk ends by totalling over supersets, so what the table holds must first be differenced.
void difference(Sum* table, unsigned bits) {
  constexpr unsigned kSmallestTask = 15;
  if (bits <= kSmallestTask) return superset_differences(table, bits);
  const std::size_t half = std::size_t{1} << (bits - 1);
  subtract(table, table + half, half);
  tbb::parallel_invoke([&] { difference(table, bits - 1); }, [&] { difference(table + half, bits - 1); });
}

}  // namespace

void slide_lattice(const RowChange& change, unsigned variables, Sum* table, const Progress& progress) {
  constexpr std::size_t kMostAgreements = 1U << 20U;  // Held at once.
  const SlicedRows& rows = change.rows;
  const NLogN n_log_n = n_log_n_table(rows.size());
  for (Row row = change.first_leaving; row < rows.size();) {
    std::vector<std::vector<Mask>> agreements;
    std::vector<List> lists;
    for (std::size_t held = 0; row < rows.size() && held < kMostAgreements; ++row, held += rows.size()) {
      const bool enters = row >= change.first_entering;
      std::vector<Mask>& agreed = agreements.emplace_back();
      agreed.reserve(row);
      const auto meet = [&](Row first, Row end) {
        for (Row other = first; other < end; ++other) {
          agreed.push_back(agreement(rows.words.data(), rows.depth, row, other));
        }
      };
      meet(0, change.first_leaving);
      meet(enters ? change.first_entering : change.first_leaving, row);
      lists.push_back({agreed.data(), static_cast<std::uint32_t>(agreed.size()), enters ? 1 : -1});
    }
    difference(table, variables);
    Descent<Partners>::run(Partners(n_log_n->data()), lists, variables, table, progress);
  }
}

}  // namespace shoal::cpu
