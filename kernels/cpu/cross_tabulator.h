#pragma once

#include <memory>

#include "kernels/backend.h"

namespace shoal::cpu {

std::unique_ptr<CrossTabulator> cross_tabulate(const Frame& frame, const Surrogates& surrogates);

}  // namespace shoal::cpu
