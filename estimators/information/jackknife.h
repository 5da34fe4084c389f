#pragma once

// Information with a standard error, so that two windows can be compared.

#include <span>

#include "kernels/frame.h"

namespace shoal {

// In bits. The jackknife over stretches of rows takes off the bias and gives the standard error, which
// so allows for the signals' memory. Tables are sparse.
struct JackknifeEstimate {
  double bits = 0;
  double error = 0;

  [[nodiscard]] bool is_significant() const { return bits > 3 * error; }

  bool operator==(const JackknifeEstimate&) const = default;
  template <class Archive>
  void serialize(Archive& archive) {
    archive(bits, error);
  }
};

// Whether one is less than the other by this many standard errors.
bool is_weaker(const JackknifeEstimate& strong, const JackknifeEstimate& weak, double errors);
// Whether a dependence that was `strong` in one window is, beyond doubt, all but gone in another.
bool is_gone(const JackknifeEstimate& strong, const JackknifeEstimate& weak);

JackknifeEstimate jackknife_mutual_information(const Column& a, const Column& b);
JackknifeEstimate jackknife_conditional_information(const Column& a, const Column& b, const Column& given);

// How much better the members' joint state tells which `side` a row is on than their own values do, summed.
JackknifeEstimate jackknife_pattern_difference(std::span<const Column> members, const Column& side);

}  // namespace shoal
