#pragma once

#include <array>
#include <cstddef>
#include <string_view>

#include "estimators/analysis/options.h"
#include "stream/coding/options.h"

namespace shoal {

// The words that settings and reports share, in the order of each enumeration.
inline constexpr std::array<std::string_view, 5> kMethodNames{"auto", "symbols", "quantile", "change",
                                                              "trend"};
inline constexpr std::array<std::string_view, 3> kIndexNames{"tc", "zi", "ri"};
inline constexpr std::array<std::string_view, 4> kSearchNames{"auto", "exhaustive", "bounded", "hyress"};

// The types of the events that watching raises.
inline constexpr std::array<std::string_view, 4> kWatchEventNames{"incident_opened", "incident_updated",
                                                                  "incident_closed", "shifted"};

inline std::string_view name_of(Method method) { return kMethodNames.at(static_cast<std::size_t>(method)); }
inline std::string_view name_of(Index index) { return kIndexNames.at(static_cast<std::size_t>(index)); }
inline std::string_view name_of(Search search) { return kSearchNames.at(static_cast<std::size_t>(search)); }

}  // namespace shoal
