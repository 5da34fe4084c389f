#include "estimators/watch/joint_surprise.h"

#include <cmath>

namespace shoal::watch {
namespace {

// With no share, far fewer of the ASD servers' incidents were found. A larger one added as many false ones.
constexpr double kOthersShare = 0.5;
constexpr double kNoteworthyBits = 6;  // Beyond chance.

}  // namespace

JointSurprise::JointSurprise(std::size_t signals)
    : by_chance_(std::log2(static_cast<double>(signals))), noteworthy_(by_chance_ + kNoteworthyBits) {}

double JointSurprise::bits() const {
  const double of_others = excess_ - std::max(0.0, most_ - noteworthy_);
  return std::max(0.0, most_ - by_chance_ + kOthersShare * of_others);
}

}  // namespace shoal::watch
