#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace shoal::watch {

// Signals are modelled together in panels of at most this many, which keeps the cost linear in their number.
inline constexpr std::size_t kWidestPanel = 64;

inline constexpr std::uint8_t kMostSymbols = 8;
inline constexpr std::uint8_t kNoSymbol = 255;

// One signal in one row.
struct Reading {
  double level = NAN;               // NaN if it is missing.
  std::uint8_t symbol = kNoSymbol;  // Only for a signal with few values.
};

// A signal's first rows.
using Series = std::vector<Reading>;

// How far a row is believed. Ordinary rows fade, but a model's memory grows to hold all of its healthy ones.
enum class Trust : std::uint8_t { ordinary, healthy };

}  // namespace shoal::watch
