#include "estimators/watch/panel.h"

#include <algorithm>
#include <array>

namespace shoal::watch {
namespace {

// A regression is refitted each time that the rows learnt have grown by this share, or by this many.
constexpr double kLinearGrowth = 0.15;
constexpr double kMostRowsPerLinearFit = 1024;
constexpr double kMostRowsPerSymbolFit = 8192;

// What surprises only a signal or two may be a harmless spike. What surprises more is not learnt at all: on
// the ASD servers, learning it hid the later incidents.
constexpr float kSurprisedBits = 10;
constexpr std::ptrdiff_t kMostSignalsInSpike = 2;

template <class Refit>
void take_turns(double& turns, std::size_t width, double rows_per_round, const Refit& refit) {
  const auto done = static_cast<std::uint64_t>(turns);
  turns += static_cast<double>(width) / rows_per_round;
  for (std::uint64_t turn = done; turn < static_cast<std::uint64_t>(turns); ++turn) refit(turn % width);
}

}  // namespace

// The first rows are read twice: for the first fits, and then for their tails.
Panel::Panel(std::span<const Series> first_rows, const std::vector<bool>& follows_on)
    : linear_(first_rows),
      symbols_(first_rows.size()),
      bounds_(first_rows.size()),
      surprises_(first_rows.size()),
      learnt_rows_(follows_on.size()) {
  std::vector<Reading> row(width());
  const auto read = [&](std::size_t index) {
    for (std::size_t i = 0; i < width(); ++i) row[i] = first_rows[i][index];
    return index > 0 && follows_on[index];
  };
  for (std::size_t index = 0; index < follows_on.size(); ++index) {
    const bool follows = read(index);
    linear_.advance(row, follows);
    linear_.learn(Trust::healthy);
    symbols_.advance(row, follows);
    symbols_.learn();
  }
  linear_.flush();
  for (std::size_t i = 0; i < width(); ++i) refit(i);

  for (std::size_t index = 0; index < follows_on.size(); ++index) {
    const bool follows = read(index);
    observe(row, follows);
    learn_tails(Trust::healthy);
  }
  for (Surprise& surprise : surprises_) surprise.fit_tails();
}

void Panel::observe(std::span<const Reading> row, bool follows_on) {
  if (!is_blamed_ || !follows_on) repair_.clear();
  is_blamed_ = false;
  is_distrusted_ = false;
  linear_.advance(row, follows_on);
  symbols_.advance(row, follows_on);
  // In two passes, since one long chain of arithmetic for each signal leaves the processor waiting.
  std::array<Residuals, kWidestPanel> residuals;
  for (std::size_t i = 0; i < width(); ++i) residuals[i] = linear_.residuals(i);
  for (std::size_t i = 0; i < width(); ++i) {
    const float bound_bits = linear_.is_present(i) ? bounds_[i].bits(linear_.features()[i]) : 0;
    surprises_[i].observe(residuals[i], symbols_.evidence(i), bound_bits);
  }
}

void Panel::learn(Trust trust) {
  if (is_distrusted_) {
    hold_back();
    return;
  }
  linear_.learn(trust);
  symbols_.learn();
  learn_tails(trust);

  const auto rows = static_cast<double>(++learnt_rows_);
  take_turns(linear_turns_, width(), std::min(kLinearGrowth * rows, kMostRowsPerLinearFit),
             [&](std::size_t signal) { refit(signal); });
  // The search for a table's parents is quadratic in the width, so a wide panel takes longer over it.
  const double least_rows = static_cast<double>(width() * width()) / 4;
  take_turns(symbol_turns_, width(), std::clamp(rows, least_rows, kMostRowsPerSymbolFit),
             [&](std::size_t signal) { symbols_.refit(signal); });
}

void Panel::learn_tails(Trust trust) {
  for (std::size_t i = 0; i < width(); ++i) {
    if (!linear_.is_present(i)) continue;
    surprises_[i].learn(trust);
    bounds_[i].learn(linear_.features()[i], linear_.deviation(i), linear_.resolution(i), trust);
  }
}

void Panel::hold_back() {
  linear_.hold_back();
  const auto is_surprised = [](const Surprise& surprise) { return surprise.bits() > kSurprisedBits; };
  if (std::ranges::count_if(surprises_, is_surprised) > kMostSignalsInSpike) return;
  for (Surprise& surprise : surprises_) surprise.learn_spike();
}

void Panel::refit(std::size_t signal) {
  linear_.refit(signal);
  surprises_[signal].set_lumpy(linear_.resolution(signal) > linear_.deviation(signal));
}

void Panel::refit_all() {
  linear_.flush();
  for (std::size_t i = 0; i < width(); ++i) {
    refit(i);
    symbols_.refit(i);
    surprises_[i].fit_tails();
  }
}

std::vector<Blame> Panel::assign_blame() {
  is_blamed_ = true;
  return repair_.assign_blame(linear_, surprises_);
}

std::size_t Panel::bytes() const {
  return sizeof(Panel) + linear_.bytes() + symbols_.bytes() + width() * (sizeof(Bounds) + sizeof(Surprise)) +
         repair_.bytes();
}

}  // namespace shoal::watch
