#pragma once

// The walk that fills a lattice, shared by recounting and sliding.
//
// It decides one variable at a time, from the last, and so halves its slice of the table. It carries
// lists, such as the classes of rows that agree on the variables taken so far. A list leaves the walk as
// soon as it can be settled for the whole slice at once:
//  - A short one in closed form. n log n is a sum of terms over the tuples of a cell's rows, and a tuple
//    lies in one cell of exactly those subsets on which its rows agree. So each term is deposited at that
//    one subset, and totals over supersets, taken a variable at a time on the way down, spread it.
//  - One that is long for its slice by dense counting, on the way back up.

#include <oneapi/tbb/parallel_invoke.h>

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "kernels/cpu/vector_kernels.h"
#include "kernels/progress.h"
#include "kernels/sliced_rows.h"

namespace shoal::cpu {

struct List {
  const std::uint32_t* items;
  std::uint32_t size;
  std::int32_t weight;  // Its meaning is the method's.
};

enum class Settle : std::uint8_t { closed_form, densely, later };

// A Method has, where `left` variables are undecided:
//   Settle settle(const List&, unsigned left)
//   void deposit(const List&, unsigned left, Sum* slice)
//   void count_densely(std::span<const List>, unsigned left, Sum* slice)
//   void take(const List&, unsigned variable, std::uint32_t* room, std::vector<List>& lists)
// `take` adds the lists that are left once the variable is taken, in room for as many items as the list has.
// Each task has its own copy of the method.
template <class Method>
class Descent {
 public:
  static void run(const Method& method, std::span<const List> lists, unsigned variables, Sum* table,
                  const Progress& progress) {
    Shared shared{method, variables, progress};
    Descent(shared).descend(lists, variables, table);
  }

 private:
  static constexpr unsigned kParallelLevels = 8;
  static constexpr unsigned kSmallestTask = 10;  // Variables.

  struct Shared {
    const Method& method;
    unsigned variables;
    const Progress& progress;
    std::atomic<std::size_t> finished = 0;
  };
  struct Level {
    std::vector<List> dense;
    std::vector<List> later;
    std::vector<List> taken;
    std::vector<std::uint32_t> room;
  };

  explicit Descent(Shared& shared) : shared_(shared), method_(shared.method) {}

  void descend(std::span<const List> lists, unsigned left, Sum* slice) {
    Level& level = levels_[left];
    level.dense.clear();
    level.later.clear();
    std::size_t items = 0;
    for (const List& list : lists) {
      const Settle settle = method_.settle(list, left);
      if (settle == Settle::closed_form) {
        method_.deposit(list, left, slice);
      } else if (settle == Settle::densely) {
        level.dense.push_back(list);
      } else {
        level.later.push_back(list);
        items += list.size;
      }
    }
    if (level.later.empty()) {
      superset_totals(slice, left);
    } else {
      halve(level, items, left - 1, slice);
    }
    if (!level.dense.empty()) method_.count_densely(level.dense, left, slice);
    if (left == kReportedSlice || (left > kReportedSlice && level.later.empty())) report(left);
  }

  void halve(Level& level, std::size_t items, unsigned variable, Sum* without) {
    Sum* with = without + (std::size_t{1} << variable);
    add(without, with, std::size_t{1} << variable);
    if (level.room.size() < items) level.room.resize(items);
    level.taken.clear();
    std::uint32_t* room = level.room.data();
    for (const List& list : level.later) {
      method_.take(list, variable, room, level.taken);
      room += list.size;
    }
    if (variable >= kSmallestTask && shared_.variables - variable <= kParallelLevels) {
      tbb::parallel_invoke([&] { descend(level.later, variable, without); },
                           [&] { Descent(shared_).descend(level.taken, variable, with); });
    } else {
      descend(level.later, variable, without);
      descend(level.taken, variable, with);
    }
  }

  static constexpr unsigned kReportedSlice = 14;
  void report(unsigned left) {
    const std::size_t finished = shared_.finished += std::size_t{1} << left;
    shared_.progress("counting every subset", static_cast<double>(finished) /
                                                  static_cast<double>(std::size_t{1} << shared_.variables));
  }

  Shared& shared_;
  Method method_;
  std::array<Level, kMaxLatticeVariables + 1> levels_;
};

}  // namespace shoal::cpu
