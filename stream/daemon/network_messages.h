#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "config/settings.h"
#include "estimators/analysis/analysis.h"
#include "stream/kafka/message.h"
#include "stream/window/window.h"

namespace shoal {

inline constexpr std::string_view kFleetKey = "fleet";  // One key, and so one partition.

// What `publish.*` asks for of one window, whose missing values are marked. A function of the window and the
// settings alone.
std::vector<Outgoing> network_messages(const std::string& system, const Window& window,
                                       const Settings& settings, ExecutionContext& context);

}  // namespace shoal
