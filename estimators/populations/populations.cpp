#include "estimators/populations/populations.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

namespace shoal {
namespace {

// Weighted records can outnumber a window's rows by far, so these sums are not the kernels' fixed point.
class CountTerms {
 public:
  CountTerms() : small_(4096) {
    for (std::size_t n = 1; n < small_.size(); ++n) small_[n] = computed(n);
  }
  double operator()(std::uint64_t n) const { return n < small_.size() ? small_[n] : computed(n); }

 private:
  static double computed(std::uint64_t n) {
    return static_cast<double>(n) * std::log2(static_cast<double>(n));
  }

  std::vector<double> small_;
};

// Over the kinds that two populations share.
struct Overlap {
  struct Half {
    std::uint64_t count = 0;
    double terms = 0;  // The sum of n log n.
  };
  Half first;
  Half second;
  double mixing = 0;  // What pooling adds to the sum of n log n.
};

PopulationLink make_link(Variable first, Variable second, const Overlap& overlap,
                         std::span<const std::uint64_t> sizes, const CountTerms& term) {
  const std::uint64_t pooled = sizes[first] + sizes[second];
  const double most = term(pooled) - term(sizes[first]) - term(sizes[second]);
  constexpr double kRounding = 1e-12;
  const double share = 1 - overlap.mixing / most;
  const double distance = share < kRounding ? 0 : share;

  // The shared records' entropy, over their share of the population; and how far rounding may move it.
  const auto spread = [&](const Overlap::Half& half, std::uint64_t size) {
    const auto shared = static_cast<double>(half.count);
    const double scale = static_cast<double>(size) / shared;
    return std::pair((term(half.count) - half.terms) / shared * scale, kRounding * scale);
  };
  const auto [of_first, first_slack] = spread(overlap.first, sizes[first]);
  const auto [of_second, second_slack] = spread(overlap.second, sizes[second]);
  const bool directed = std::abs(of_first - of_second) > first_slack + second_slack;
  if (directed && of_second < of_first) std::swap(first, second);
  return {first, second, distance * most / static_cast<double>(pooled), distance, directed};
}

class Forest {
 public:
  explicit Forest(std::size_t size) : parents_(size), sizes_(size, 1) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  Variable root(Variable member) {
    while (parents_[member] != member) member = parents_[member] = parents_[parents_[member]];
    return member;
  }

  // The size of the smaller cluster, or 0 if the ends were in one already.
  std::size_t join(const PopulationLink& link) {
    Variable small = root(link.from);
    Variable large = root(link.to);
    if (small == large) return 0;
    if (sizes_[small] > sizes_[large]) std::swap(small, large);
    parents_[small] = large;
    sizes_[large] += sizes_[small];
    return sizes_[small];
  }

 private:
  Members parents_;
  std::vector<std::size_t> sizes_;
};

// Ordered by kind and then population, with each of those once.
void consolidate(std::vector<RecordTally>& tallies) {
  const auto key = [](const RecordTally& tally) { return std::pair(tally.kind, tally.population); };
  std::ranges::sort(tallies, {}, key);
  std::size_t kept = 0;
  for (const RecordTally& tally : tallies) {
    if (kept > 0 && key(tallies[kept - 1]) == key(tally)) {
      tallies[kept - 1].count += tally.count;
    } else {
      tallies[kept++] = tally;
    }
  }
  tallies.resize(kept);
}

}  // namespace

std::vector<PopulationLink> link_populations(std::size_t populations, std::vector<RecordTally> tallies,
                                             const Progress& progress) {
  consolidate(tallies);
  std::vector<std::uint64_t> sizes(populations);
  std::vector<std::vector<std::size_t>> places(populations);
  for (std::size_t place = 0; place < tallies.size(); ++place) {
    sizes[tallies[place].population] += tallies[place].count;
    places[tallies[place].population].push_back(place);
  }
  const CountTerms term;
  std::vector<PopulationLink> links;
  std::vector<Overlap> overlaps;
  for (Variable first = 0; first < populations; ++first) {
    overlaps.assign(populations, {});
    for (const std::size_t place : places[first]) {
      const RecordTally& own = tallies[place];
      const double own_term = term(own.count);
      for (std::size_t next = place + 1; next < tallies.size() && tallies[next].kind == own.kind; ++next) {
        const RecordTally& other = tallies[next];
        const double other_term = term(other.count);
        Overlap& overlap = overlaps[other.population];
        overlap.first = {overlap.first.count + own.count, overlap.first.terms + own_term};
        overlap.second = {overlap.second.count + other.count, overlap.second.terms + other_term};
        overlap.mixing += term(own.count + other.count) - own_term - other_term;
      }
    }
    for (Variable second = first + 1; second < populations; ++second) {
      if (overlaps[second].first.count > 0)
        links.push_back(make_link(first, second, overlaps[second], sizes, term));
    }
    progress("comparing populations", static_cast<double>(first + 1) / static_cast<double>(populations));
  }
  std::ranges::stable_sort(links, {}, &PopulationLink::distance);
  Forest forest(populations);
  for (PopulationLink& link : links) link.spanning = forest.join(link) > 0;
  return links;
}

// The smaller side of a merge is never larger than the second-largest cluster, and at the peak it is that
// one.
std::optional<double> percolation_threshold(std::size_t populations, std::span<const PopulationLink> links) {
  Forest forest(populations);
  std::optional<double> threshold;
  std::size_t peak = 1;
  for (const PopulationLink& link : links) {
    const std::size_t smaller = forest.join(link);
    if (smaller < peak) continue;
    peak = smaller;
    threshold = link.distance;
  }
  return threshold;
}

std::vector<Members> clusters_below(std::size_t populations, std::span<const PopulationLink> links,
                                    double threshold) {
  Forest forest(populations);
  for (const PopulationLink& link : links) {
    if (link.distance < threshold || link.distance == 0) forest.join(link);
  }
  std::vector<Members> clusters(populations);
  for (Variable member = 0; member < populations; ++member) clusters[forest.root(member)].push_back(member);
  std::erase(clusters, Members());
  std::ranges::sort(clusters, [](const Members& a, const Members& b) {
    return a.size() != b.size() ? a.size() > b.size() : a.front() < b.front();
  });
  return clusters;
}

}  // namespace shoal
