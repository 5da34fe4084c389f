#include "stream/coding/matrix_signals.h"

#include <oneapi/tbb/parallel_for.h>

#include <algorithm>
#include <utility>

#include "stream/coding/policies.h"

namespace shoal {
namespace {

Symbol count_symbols(const Symbols& symbols) {
  std::vector<std::uint8_t> seen(bound_of(symbols) + 1);
  for (const Symbol symbol : symbols) seen[static_cast<Symbol>(symbol + 1)] = 1;
  return static_cast<Symbol>(std::count(seen.begin() + 1, seen.end(), 1));
}

}  // namespace

MatrixSignals::MatrixSignals(const Window& window, const CodingOptions& options, Changes changes)
    : breaks_(window.breaks), options_(options), changes_(changes), summary_(window) {
  std::vector<CodedSignal> coded(window.signals.size());
  std::vector<Encoder> encoders(coded.size());
  std::vector<Symbol> alphabets(coded.size());
  tbb::parallel_for(std::size_t{0}, coded.size(), [&](std::size_t i) {
    coded[i] = code_for_matrix(window.signals[i], breaks_, options, changes, 0, encoders[i]);
    alphabets[i] = count_symbols(coded[i].symbols);
  });
  for (std::size_t i = 0; i < coded.size(); ++i) {
    const Signal& signal = window.signals[i];
    if (coded[i].unusable) {
      summary_.set_aside.push_back({signal.name, *coded[i].unusable});
      continue;
    }
    summary_.add(signal, encoders[i], alphabets[i]);
    signals_.push_back(&signal);
    symbols_.push_back(std::move(coded[i].symbols));
  }
}

BinnableColumns MatrixSignals::binnable() const {
  using Kind = BinnableColumns::Kind;
  BinnableColumns data;
  data.rows = summary_.rows;
  data.ordered = options_.ordered;
  for (const AnalysedVariable& variable : summary_.variables) {
    const Kind varying = variable.encoder.is_binned() ? Kind::binned : Kind::discrete;
    data.kinds.push_back(variable.symbols < 2 ? Kind::constant : varying);
  }
  data.symbols = [this](Variable place, std::size_t bins) {
    if (bins == 0 || !summary_.variables[place].encoder.is_binned()) return symbols_[place];
    Encoder encoder;
    CodedSignal coded = code_for_matrix(*signals_[place], breaks_, options_, changes_, bins, encoder);
    return coded.unusable ? symbols_[place] : std::move(coded.symbols);
  };
  return data;
}

}  // namespace shoal
