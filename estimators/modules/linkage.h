#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <utility>
#include <vector>

#include "estimators/ranks/series.h"

namespace shoal {

// Disjoint clusters of items, with the mean similarity within each and between each two. A cluster is known
// by its first item.
class Linkage {
 public:
  // Each item starts alone. The diagonal is 0.
  explicit Linkage(Matrix similarities)
      : sums_(std::move(similarities)), sizes_(sums_.size(), 1), labels_(sums_.size()) {
    std::iota(labels_.begin(), labels_.end(), 0);
    clusters_ = labels_;
  }

  [[nodiscard]] const Members& clusters() const { return clusters_; }
  [[nodiscard]] const std::vector<Variable>& labels() const { return labels_; }  // Each item's cluster.
  [[nodiscard]] double size(Variable a) const { return sizes_[a]; }
  [[nodiscard]] double sum(Variable a, Variable b) const { return sums_[a][b]; }  // Over ordered pairs.
  [[nodiscard]] double between(Variable a, Variable b) const { return sums_[a][b] / (sizes_[a] * sizes_[b]); }
  [[nodiscard]] double within(Variable a) const { return sums_[a][a] / (sizes_[a] * (sizes_[a] - 1)); }

  void merge(Variable one, Variable other) {
    const auto [a, b] = std::minmax(one, other);
    sums_[a][a] += sums_[b][b] + 2 * sums_[a][b];
    std::erase(clusters_, b);
    for (const Variable c : clusters_) {
      if (c != a) sums_[c][a] = sums_[a][c] += sums_[b][c];
    }
    sizes_[a] += sizes_[b];
    std::ranges::replace(labels_, b, a);
  }

  // Merges the two clusters with the highest gain, for as long as that is positive.
  template <class Gain>
  void merge_while(const Gain& gain) {
    while (true) {
      std::pair<Variable, Variable> best;
      double highest = 0;
      for (auto a = clusters_.begin(); a != clusters_.end(); ++a) {
        for (auto b = std::next(a); b != clusters_.end(); ++b) {
          const double value = gain(*a, *b);
          if (!(value > highest)) continue;
          highest = value;
          best = {*a, *b};
        }
      }
      if (highest == 0) return;
      merge(best.first, best.second);
    }
  }

 private:
  Matrix sums_;
  Series sizes_;
  std::vector<Variable> labels_;
  Members clusters_;
};

}  // namespace shoal
