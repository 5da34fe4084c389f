#pragma once

#include <algorithm>
#include <cstddef>

namespace shoal::watch {

// The surprise of many signals together: that of the strangest, less what their number explains, and a share
// of the others'. Only a share, because signals that are tied are surprised by the same thing.
class JointSurprise {
 public:
  explicit JointSurprise(std::size_t signals);

  void add(double bits) {
    most_ = std::max(most_, bits);
    if (bits > noteworthy_) excess_ += bits - noteworthy_;
  }
  double bits() const;

 private:
  double by_chance_;
  double noteworthy_;
  double most_ = 0;
  double excess_ = 0;  // Over `noteworthy_`, summed.
};

}  // namespace shoal::watch
