#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "app/models/model.h"

namespace shoal {

struct ReactorOptions {
  double cut;         // A feed is divided by this.
  std::size_t steps;  // Snapshots with a feed cut, and as many again with it restored.
  double interval;    // Seconds between snapshots.
};

// Seven catalysed condensations in a stirred flow reactor, after section 4.2 of the iterative sieve's paper.
// The 22 species are the authors'. The wiring is inferred from their names and the paper's text, and the rate
// constants are shoal's own. From the steady state, the feeds are cut one by one, in a random order.
std::unique_ptr<Model> make_reactor(const ReactorOptions& options, std::uint64_t seed);

}  // namespace shoal
