#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "estimators/analysis/findings.h"
#include "estimators/information/pair_counts.h"

namespace shoal {

// With fewer, surrogates say nothing.
inline constexpr std::size_t kFewestTransitions = 20;

// Of so many rows, those that have `reach` unbroken steps behind them.
std::vector<Row> reachable_rows(Breaks breaks, std::size_t rows, std::size_t reach);

// What a column held `lag` steps before each of those rows.
Column lagged(const Column& column, std::span<const Row> rows, std::size_t lag);

// Which earlier steps a transfer entropy looks at.
struct Embedding {
  std::size_t history = 1;         // Of the target.
  std::size_t source_history = 1;  // Steps of the source, back from its delay.
  std::size_t first_delay = 1;
  std::size_t last_delay = 1;
  Members given;  // Signals whose last step counts as part of every target's past.

  [[nodiscard]] std::size_t delays() const { return last_delay - first_delay + 1; }
};

// Signals as seen from each transition: each row with enough unbroken time behind it.
// It only refers to the signals and the breaks.
class Timeline {
 public:
  Timeline(std::span<const Symbols> signals, Breaks breaks, Embedding embedding);

  [[nodiscard]] const Embedding& embedding() const { return embedding_; }
  [[nodiscard]] std::size_t signals() const { return signals_.size(); }
  [[nodiscard]] std::size_t transitions() const { return rows_.size(); }

  [[nodiscard]] Symbols future(std::size_t signal) const { return at(signal, 0); }
  [[nodiscard]] Symbols past(std::size_t signal) const;
  // Absent where a delay beyond the embedding's reaches across a gap.
  [[nodiscard]] Symbols source(std::size_t signal, std::size_t delay) const;

 private:
  [[nodiscard]] Symbols at(std::size_t signal, std::size_t lag) const;
  [[nodiscard]] Symbols stretch(std::size_t signal, std::size_t lag, std::size_t length) const;

  std::span<const Symbols> signals_;
  Breaks breaks_;
  Embedding embedding_;
  std::size_t reach_;
  std::vector<Row> rows_;
};

// A timeline held in a back end: every signal as a target, and some as sources at each delay.
// Only the sources have surrogates.
class Transitions {
 public:
  Transitions(const Timeline& timeline, std::size_t first_source, std::size_t sources,
              const Surrogates& surrogates, Backend& backend);

  [[nodiscard]] const PairCounts& counts() const { return counts_; }
  [[nodiscard]] Pair pair(std::size_t from, std::size_t to, std::size_t delay) const {
    return {static_cast<std::uint32_t>(to),
            static_cast<std::uint32_t>(targets_ + (from - first_source_) * delays_ + delay - first_delay_)};
  }

 private:
  std::size_t targets_;
  std::size_t first_source_;
  std::size_t first_delay_;
  std::size_t delays_;
  PairCounts counts_;
};

// The data's information less its surrogates' mean, in bits, and at least 0. Without surrogates, the data's.
double corrected_bits(std::span<const Sum> copies, std::size_t rows);

}  // namespace shoal
