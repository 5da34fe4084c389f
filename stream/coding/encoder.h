#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "stream/coding/bins.h"
#include "stream/coding/options.h"
#include "stream/coding/signal.h"
#include "stream/coding/unusable.h"

namespace shoal {

struct CodedSignal {
  Symbols symbols{};  // kAbsent where a row has no usable value.
  std::optional<Unusable> unusable{};
};

// How one variable's values become symbols. It stays fixed from window to window, so that a snapshot
// keeps its symbol and count tables can slide.
struct Encoder {
  Method method = Method::automatic;  // `automatic` until the variable has first varied.
  Edges edges{};
  std::size_t period = 1;       // Rows between the sensor's reports.
  bool counter = false;         // Then the method applies to its rates.
  std::vector<Value> states{};  // For `symbols`: the values of the last window, in their symbols' order.

  // Codes a window whose missing values are marked. First it chooses a method and edges, if it has none or
  // they clearly no longer fit; that depends only on itself and this window, so it replays exactly.
  CodedSignal fit(const Signal& signal, Breaks breaks, const CodingRule& rule, bool ordered);
  // Codes any rows as it stands. A state that it has not met is absent.
  Symbols encode(const Signal& signal, Breaks breaks) const;
  // What it bins: levels, rates or changes. NaN where there is none.
  std::vector<double> quantities(const Signal& signal, Breaks breaks) const;
  // What it codes, before any differencing: the signal itself, or a counter's rates.
  Signal measure(const Signal& signal, Breaks breaks) const;

  bool is_binned() const { return method == Method::quantile || method == Method::change; }
  bool is_differenced() const { return method == Method::change || method == Method::trend; }
  bool has_same_bins(const Encoder& other) const {
    return method == other.method && edges == other.edges && period == other.period &&
           counter == other.counter;
  }

  bool operator==(const Encoder&) const = default;
  template <class Archive>
  void serialize(Archive& archive) {
    archive(method, edges, period, counter, states);
  }
};

}  // namespace shoal
