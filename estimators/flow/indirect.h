#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "kernels/progress.h"
#include "kernels/subsets.h"

namespace shoal {

class DelayEmbedding;

// A significant transfer entropy between two signals of an embedding.
struct TransferLink {
  Variable from = 0;
  Variable to = 0;
  std::size_t delay = 0;
  double te = 0;
  double p = 0;
  Members explained_by;  // Empty for a direct link.

  bool operator==(const TransferLink&) const = default;
};

// Fills in an empty `explained_by` where a link's source tells little more about its target, once the
// target's other drivers or the source's own are known. Of sources that say the same, the strongest stays
// direct. `enclosing` gives, for each signal, the group that it is a part of, or itself; it may be empty.
void explain_links(const DelayEmbedding& embedding, std::span<TransferLink> links,
                   std::span<const Variable> enclosing, std::uint64_t seed, const Progress& progress);

}  // namespace shoal
