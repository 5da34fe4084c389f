#pragma once

#include "estimators/analysis/options.h"
#include "stream/coding/options.h"

namespace shoal {

struct TrackOptions {
  FlowOptions flow{};
  KnownGroups known{};
};

}  // namespace shoal
