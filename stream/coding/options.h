#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "stream/record/limits.h"

namespace shoal {

enum class Method : std::uint8_t { automatic, symbols, quantile, change, trend };

struct CodingRule {
  Method method = Method::automatic;
  std::size_t bins = 3;
  double dead_band = 0.1;  // A share of the signal's mean absolute change.
};

struct CodingOverride {
  std::optional<Method> method;
  std::optional<std::size_t> bins;
  std::optional<double> dead_band;
};

struct CodingRules {
  CodingRule rule{};
  std::map<std::string, CodingOverride, std::less<>> variables{};

  CodingRule rule_for(std::string_view variable) const {
    const auto found = variables.find(variable);
    if (found == variables.end()) return rule;
    return {.method = found->second.method.value_or(rule.method),
            .bins = found->second.bins.value_or(rule.bins),
            .dead_band = found->second.dead_band.value_or(rule.dead_band)};
  }
};

// Which fields are signals, what counts as missing in them, and how they become symbols.
struct CodingOptions {
  CodingRules rules{};
  bool ordered = true;       // Whether the rows follow each other in time.
  std::string run_column{};  // Empty: none.
  bool time_names = true;    // Whether a field with a name such as `timestamp` is taken for a time.
  std::vector<std::string> included{};  // Signals, whatever their names suggest.
  std::size_t most_symbols = Limits().symbols;
};

// What change coding measures in a matrix.
enum class Changes : std::uint8_t { differences, returns };

// Distinct variables, by the name that the user gave their group.
using KnownGroups = std::map<std::string, std::vector<std::string>>;

}  // namespace shoal
