#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "config/settings.h"
#include "stream/coding/bins.h"
#include "stream/coding/signal.h"

namespace shoal {

// How one variable's values become symbols. It stays fixed from window to window, so that a snapshot
// keeps its symbol and count tables can slide.
struct Encoder {
  Method method = Method::automatic;  // `automatic` until the variable has first varied.
  Edges edges;
  std::size_t period = 1;  // Rows between the sensor's reports.
  bool counter = false;    // Then the method applies to its rates.

  bool operator==(const Encoder&) const = default;
  template <class Archive>
  void serialize(Archive& archive) {
    archive(method, edges, period, counter);
  }
};

// Why a variable takes no part in a window's analysis.
enum class Unusable : std::uint8_t {
  constant,
  steady_change,
  identifier,
  mostly_missing,
  too_many_gaps,
  run_column,
  time,
  frozen,
  too_many_symbols
};

struct CodedSignal {
  std::vector<Symbol> symbols;  // kAbsent where a row has no usable value.
  std::optional<Unusable> unusable;
  std::size_t stray_texts = 0;  // Texts and error codes among numbers, which count as missing.
  std::size_t frozen_rows = 0;
  std::optional<Signal> measured{};  // What was coded, where that is not the signal itself.
};

// Codes one window. First chooses `coding` if it is unchosen, or clearly no longer fits; that depends
// only on the old coding and this window, so it replays exactly.
CodedSignal code_signal(const Signal& signal, const CodingRule& rule, bool ordered, Encoder& coding);

}  // namespace shoal
