#pragma once

#include <algorithm>
#include <cstdint>

namespace shoal::watch {

// Counts the rows for which something has lasted, and knows how long it usually lasts at most.
class Spell {
 public:
  void extend() { ++rows_; }
  // A spell that was a fault raises the limit only so far, so that a second one still shows.
  void end(bool learn, bool was_fault) {
    if (learn && rows_ > longest_) longest_ = was_fault ? std::min(rows_, 2 * longest_ + 2) : rows_;
    rows_ = 0;
  }
  void inherit(const Spell& earlier) { longest_ = std::max(longest_, earlier.longest_); }

  std::uint64_t rows() const { return rows_; }
  // If spells end at a steady rate, only one in n^4 is four times as long as the longest of n.
  bool is_overdue(std::uint64_t grace) const { return rows_ > 4 * longest_ + grace; }

  bool operator==(const Spell&) const = default;
  template <class Archive>
  void serialize(Archive& archive) {
    archive(rows_, longest_);
  }

 private:
  std::uint64_t rows_ = 0;
  std::uint64_t longest_ = 0;
};

}  // namespace shoal::watch
