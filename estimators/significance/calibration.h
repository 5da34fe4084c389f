#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "kernels/frame.h"
#include "kernels/surrogates.h"

namespace shoal {

// What chance reached in a family of tests.
struct NullDistribution {
  double tests = 0;
  std::vector<double> max_statistics;  // Each surrogate's best score, ascending.

  bool operator==(const NullDistribution&) const = default;
};

// What a window's surrogates showed that also holds for windows like it. A null distribution needs every
// surrogate of every test. A window that reuses one still scores a test by its own surrogates, but only if
// a few of them leave it a chance.
struct Calibration {
  std::vector<NullDistribution> of_groups;  // Merging shrinks the family, so there is one for each stage.
  std::vector<NullDistribution> of_flows;
  std::vector<std::vector<Variable>> larger_subsets;  // HyReSS's finds, in the input's variables.
  std::vector<std::vector<Variable>> modules;         // Later windows keep to these in a close call.

  bool operator==(const Calibration&) const = default;
};

// The null distribution for a family of about this many tests, or null.
const NullDistribution* null_for(std::span<const NullDistribution> nulls, double tests);

// A column that only ever steps on to new symbols, such as a mode that changes once, is a single trend.
// Any two trends look tied, and no surrogate can show otherwise, so they are left untested.
inline bool revisits_a_symbol(const Column& column) { return count_changes(column) >= column.alphabet; }

// What decides how far chance reaches in a frame.
struct FrameTraits {
  struct OfColumn {
    Symbol alphabet = 0;
    Count changes = 0;
    Count rarest = 0;  // Rows of its rarest symbol.

    bool operator==(const OfColumn&) const = default;
  };
  std::size_t rows = 0;
  std::vector<OfColumn> columns;

  bool operator==(const FrameTraits&) const = default;
};

FrameTraits traits_of(const Frame& frame);

// Whether chance should reach about as far in both. They hold the same variables.
bool can_share_calibration(const FrameTraits& earlier, const FrameTraits& later);

// The first few of a window's surrogates, and the cutoffs under which they rule out the data's score.
Surrogates screening(const Surrogates& all);
std::vector<double> screening_cutoffs(double needed);

}  // namespace shoal
