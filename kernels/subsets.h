#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <vector>

#include "kernels/frame.h"

namespace shoal {

using Members = std::vector<Variable>;  // Columns of a frame, ascending.

// A batch of subsets, whose members may come in any order. Neighbours that differ only in their last
// member share the work on the others.
class Subsets {
 public:
  void add(std::span<const Variable> subset) {
    for (const Variable member : subset) members_.push_back(member);
    bounds_.push_back(static_cast<std::uint32_t>(members_.size()));
  }
  void add(std::initializer_list<Variable> subset) { add(std::span(subset)); }
  void clear() {
    members_.clear();
    bounds_.resize(1);
  }

  [[nodiscard]] std::size_t size() const { return bounds_.size() - 1; }
  [[nodiscard]] bool empty() const { return size() == 0; }
  std::span<const Variable> operator[](std::size_t i) const {
    return {members_.data() + bounds_[i], members_.data() + bounds_[i + 1]};
  }

  [[nodiscard]] std::span<const Variable> members() const { return members_; }
  [[nodiscard]] std::span<const std::uint32_t> bounds() const { return bounds_; }

 private:
  std::vector<Variable> members_;
  std::vector<std::uint32_t> bounds_{0};
};

}  // namespace shoal
