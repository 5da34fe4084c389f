#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "estimators/information/network_options.h"
#include "stream/coding/options.h"

namespace shoal {

enum class Measure : std::uint8_t { mi, te };

struct MatrixOptions {
  NetworkOptions estimation;
  Changes changes = Changes::differences;
  std::vector<std::string> given;
  std::map<std::string, std::vector<std::string>> modules;
  std::optional<double> threshold;  // In bits.
};

}  // namespace shoal
