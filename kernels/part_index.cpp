#include "kernels/part_index.h"

namespace shoal {

PartIndex::PartIndex(std::size_t variables, std::size_t largest) : largest_(largest) {
  std::vector<std::uint32_t> binomials(variables + 1, 1);  // C(v, 0)
  for (std::size_t k = 1; k <= largest; ++k) {
    std::uint32_t running = 0;
    for (std::uint32_t& binomial : binomials) {
      const std::uint32_t of_smaller = binomial;
      binomial = running;
      running += of_smaller;
    }
    terms_.insert(terms_.end(), binomials.begin(), binomials.end() - 1);
    terms_.push_back(static_cast<std::uint32_t>(size_));
    size_ += binomials.back();
  }
}

}  // namespace shoal
