#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "config/settings.h"
#include "stream/coding/coded_window.h"

namespace shoal {

// Why a field's name alone keeps it from being a variable, if it does.
std::optional<Unusable> unusable_by_name(std::string_view name, const Settings& settings);

struct UncodedVariable {
  std::string_view name;
  Signal signal;
  Encoder* coding;  // Kept from window to window, and updated here.
};

// `breaks` is as in Signal.
CodedWindow code_window(std::uint64_t first, std::size_t size, std::span<const Row> breaks,
                        std::span<UncodedVariable> variables, const Settings& settings);

}  // namespace shoal
