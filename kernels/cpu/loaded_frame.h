#pragma once

#include <memory>

#include "kernels/backend.h"

namespace shoal::cpu {

std::unique_ptr<LoadedFrame> load_frame(const Frame& frame, const Surrogates& surrogates);

}  // namespace shoal::cpu
