#pragma once

#include <memory>

#include "kernels/backend.h"

namespace shoal::cpu {

std::unique_ptr<Window> load_window(const Frame& frame, const Surrogates& surrogates);

}  // namespace shoal::cpu
