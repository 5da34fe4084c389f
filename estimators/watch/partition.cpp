#include "estimators/watch/partition.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstdlib>

namespace shoal::watch {
namespace {

constexpr int kSketchBits = 128;

// Whether a signal rose at each row. Changes are compared, since any two drifting levels look alike.
struct Sketch {
  std::array<std::uint64_t, kSketchBits / 64> rose{};
  bool has_symbols = true;
};

Sketch sketch_of(const Series& series) {
  Sketch sketch;
  bool rising = false;
  for (std::size_t row = 1; row < std::min<std::size_t>(series.size(), kSketchBits); ++row) {
    if (series[row].level != series[row - 1].level) rising = series[row].level > series[row - 1].level;
    sketch.rose[row / 64] |= std::uint64_t{rising} << row % 64;
    if (!std::isnan(series[row].level) && series[row].symbol == kNoSymbol) sketch.has_symbols = false;
  }
  return sketch;
}

// Symbols can be tied with no likeness at all, so they are drawn together more than chance would draw them.
int likeness(const Sketch& a, const Sketch& b, int bits) {
  int differing = 0;
  for (std::size_t word = 0; word < a.rose.size(); ++word)
    differing += std::popcount(a.rose[word] ^ b.rose[word]);
  const int agreement = std::abs(bits - 2 * differing);
  return a.has_symbols && b.has_symbols ? std::max(agreement, bits * 2 / 5) : agreement;
}

}  // namespace

// Prim's algorithm visits a group of like signals in one stretch. Its order is cut where the link is weakest.
std::vector<std::vector<std::size_t>> partition_into_panels(std::span<const Series> first_rows) {
  const std::size_t count = first_rows.size();
  if (count == 0) return {};
  const int bits = std::min(static_cast<int>(first_rows[0].size()), kSketchBits);
  struct Node {
    std::size_t signal;
    Sketch sketch;
    int link;  // To the likest of those before it.
  };
  std::vector<Node> order;
  for (std::size_t i = 0; i < count; ++i)
    order.push_back({.signal = i, .sketch = sketch_of(first_rows[i]), .link = 0});
  for (std::size_t placed = 1; placed < count; ++placed) {
    std::size_t next = placed;
    for (std::size_t i = placed; i < count; ++i) {
      order[i].link = std::max(order[i].link, likeness(order[placed - 1].sketch, order[i].sketch, bits));
      if (order[i].link > order[next].link) next = i;
    }
    std::swap(order[placed], order[next]);
  }

  std::vector<std::vector<std::size_t>> panels;
  for (std::size_t first = 0; first < count;) {
    std::size_t end = count;
    if (count - first > kWidestPanel) {
      end = first + kWidestPanel / 2;
      for (std::size_t cut = end; cut <= first + kWidestPanel; ++cut) {
        if (order[cut].link <= order[end].link) end = cut;
      }
    }
    std::vector<std::size_t>& panel = panels.emplace_back();
    for (; first < end; ++first) panel.push_back(order[first].signal);
    std::ranges::sort(panel);
  }
  return panels;
}

}  // namespace shoal::watch
