#include "estimators/watch/panel.h"

#include <algorithm>

namespace shoal::watch {
namespace {

// A signal is refitted each time that the rows learnt have grown by a share, and at least every so often.
constexpr float kLinearGrowth = 0.15;
constexpr float kLinearEvery = 1024;
constexpr double kSymbolGrowth = 1;
constexpr double kSymbolEvery = 8192;
constexpr float kSurprisedBits = 10;
constexpr double kMostInSpike = 2;

template <class Refit>
void take_turns(double& turns, std::size_t width, double rows_per_round, const Refit& refit) {
  const auto done = static_cast<std::uint64_t>(turns);
  turns += static_cast<double>(width) / rows_per_round;
  for (std::uint64_t turn = done; turn < static_cast<std::uint64_t>(turns); ++turn) refit(turn % width);
}

}  // namespace

Panel::Panel(std::span<const Series> first_rows, const std::vector<bool>& follows_on)
    : linear_(first_rows),
      symbols_(first_rows.size()),
      surprises_(first_rows.size()),
      learnt_rows_(follows_on.size()) {
  std::vector<Reading> row(width());
  const auto replay = [&](const auto& use) {
    for (std::size_t r = 0; r < follows_on.size(); ++r) {
      for (std::size_t i = 0; i < width(); ++i) row[i] = first_rows[i][r];
      linear_.advance(row, r > 0 && follows_on[r]);
      use(r > 0 && follows_on[r]);
    }
  };
  replay([&](bool follows) {
    symbols_.advance(row, follows);
    symbols_.learn();
    linear_.learn(Trust::healthy);
  });
  linear_.flush();
  for (std::size_t i = 0; i < width(); ++i) linear_.refit(i);
  replay([&](bool /*follows*/) {
    score();
    for (Surprise& surprise : surprises_) surprise.learn(Trust::healthy);
  });
}

void Panel::observe(std::span<const Reading> row, bool follows_on) {
  if (!blamed_ || !follows_on) repair_.clear();
  blamed_ = false;
  distrusted_ = false;
  linear_.advance(row, follows_on);
  symbols_.advance(row, follows_on);
  score();
}

void Panel::score() {
  for (std::size_t i = 0; i < width(); ++i) {
    Residuals residuals = linear_.residuals(i);
    residuals.table = symbols_.evidence(i);
    surprises_[i].observe(residuals);
  }
}

void Panel::learn(Trust trust) {
  if (distrusted_) {
    linear_.hold_back();
    const auto is_surprised = [](const Surprise& surprise) { return surprise.bits() > kSurprisedBits; };
    if (std::ranges::count_if(surprises_, is_surprised) > kMostInSpike) return;
    for (Surprise& surprise : surprises_) surprise.learn_spike();
    return;
  }
  linear_.learn(trust);
  symbols_.learn();
 
 for (std::size_t i = 0; i < width(); ++i) {
    if (linear_.is_present(i) ) surprises_[i].learn(trust);
  }
  const auto rows = static_cast<double>(++learnt_rows_);
  take_turns(linear_turns_, width(), std::min<double>(kLinearGrowth * rows, kLinearEvery),
             [&](std::size_t signal) { linear_.refit(signal); });
  take_turns(symbol_turns_, width(), std::min(kSymbolGrowth * rows, kSymbolEvery),
             [&](std::size_t signal) { symbols_.refit(signal); });
}

void Panel::refit_all() {
  linear_.flush();
  for (std::size_t i = 0; i < width(); ++i) {
    linear_.refit(i);
    symbols_.refit(i);
    surprises_[i].fit_tails();
  }
}

void Panel::restart(std::size_t signal) {
  linear_.refit(signal);
  surprises_[signal].restart();
}

std::vector<Blame> Panel::assign_blame() {
  blamed_ = true;
  return repair_.assign_blame(linear_, surprises_);
}

std::size_t Panel::bytes() const {
  return sizeof(Panel) + linear_.bytes() + symbols_.bytes() + width() * sizeof(Surprise) + repair_.bytes();
}

}  // namespace shoal::watch
