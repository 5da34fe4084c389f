#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "app/models/model.h"

namespace shoal {

struct MapkOptions {
  bool feedback;
  bool continuous;  // One trajectory, in place of separate runs.
  double dose;      // The most that a run adds to a kinase, as a share of its layer's total.
  std::size_t steps;
  double interval;  // Seconds between snapshots.
};

// The three-layer MAPK cascade of section 4.2.2 of Fiorucci's thesis. Rate laws and constants are those of
// Sarma and Ghosh's design S2 (BMC Research Notes 5:287, 2012; BioModels BIOMD0000000441). Without feedback,
// their two feedback terms are left out.
//
// Each run starts on the attractor, with a random dose added to one of the eight forms of the kinases. A
// cycle doses each once, in a random order. The thesis does not say how it perturbs them, so that is shoal's
// own. In one trajectory, a layer's total is conserved and doses would pile up, so there each is taken from
// the layer's other forms.
std::unique_ptr<Model> make_mapk(const MapkOptions& options, std::uint64_t seed);

}  // namespace shoal
