#include "estimators/watch/blame.h"

#include <algorithm>
#include <cmath>

namespace shoal::watch {
namespace {

constexpr double kOutOfLine = 4;  // Standard deviations.
constexpr std::size_t kMostRepairs = 8;
constexpr std::size_t kMostGiven = 3;
constexpr float kFollowerShare = 0.5;

// A very steady signal is thousands of deviations out when it moves by 1%. Beyond kGross deviations, one
// deviation counts as at least kLeastShare of the level.
constexpr double kGross = 10;
constexpr double kLeastShare = 0.002;

// A tight tie breaks by a thousand deviations when nothing much has moved, so it is not compared in full with
// a level that far out.
double damped(double deviations) {
  return deviations <= kGross ? deviations : kGross * (1 + std::log(deviations / kGross));
}

// The other signals whose terms carry a fair share of the prediction, most first.
std::vector<std::size_t> main_predictors(const LinearTies& ties, std::size_t signal) {
  std::vector<std::size_t> given;
  for (const Regression::Term& term : ties.tie(signal).terms) {
    const std::size_t other = term.feature % ties.width();
    const bool matters = std::abs(term.coefficient) * ties.deviation(other) >= ties.tie(signal).deviation / 2;
    if (other != signal && matters && given.size() < kMostGiven && std::ranges::count(given, other) == 0)
      given.push_back(other);
  }
  return given;
}

}  // namespace

std::vector<Blame> Repair::assign_blame(const LinearTies& ties, std::span<const Surprise> surprises) {
  const std::size_t width = ties.width();
  const std::span<const double> raw = ties.features();
  corrections_.resize(raw.size());
  std::shift_right(corrections_.begin(), corrections_.end(), static_cast<std::ptrdiff_t>(width));
  std::fill_n(corrections_.begin(), width, 0);
  std::vector<double> repaired(raw.size());
  for (std::size_t f = 0; f < raw.size(); ++f) repaired[f] = raw[f] + corrections_[f];

  struct Distances {
    double level, step, tie, repaired_tie, tie_unit;
  };
  std::vector<Distances> off(width);
  for (std::size_t i = 0; i < width; ++i) {
    const Residuals residuals = ties.residuals(i);
    const Residuals weights = surprises[i].tail_widths();
    off[i] = {.level = std::abs(residuals.level) / weights.level,
              .step = std::abs(residuals.step) / weights.step,
              .tie = std::abs(residuals.tie) / weights.tie,
              .repaired_tie = 0,
              .tie_unit = ties.tie(i).deviation * weights.tie};
  }

  for (std::size_t repairs = 0; repairs <= kMostRepairs; ++repairs) {
    std::size_t culprit = width;
    double worst = 0;
    for (std::size_t i = 0; i < width; ++i) {
      if (corrections_[i] != 0 || !ties.is_predictable(i)) continue;
      off[i].repaired_tie = std::abs(raw[i] - ties.tie(i).predict(repaired)) / off[i].tie_unit;
      const bool was_culprit = corrections_[width + i] != 0;
      const double tie = was_culprit ? off[i].repaired_tie : std::min(off[i].tie, off[i].repaired_tie);
      // Of two signals that disagree, the culprit is the one that has also left its own course.
      const double guilt = tie * (1 + std::max(off[i].level, off[i].step));
      if (tie > kOutOfLine && guilt > worst) {
        culprit = i;
        worst = guilt;
      }
    }
    if (culprit == width || repairs == kMostRepairs) break;
    repaired[culprit] = std::clamp(ties.tie(culprit).predict(repaired), -1e12, 1e12);
    corrections_[culprit] = repaired[culprit] - raw[culprit];
  }

  std::vector<Blame> blames(width);
  for (std::size_t i = 0; i < width; ++i) {
    const bool is_culprit = corrections_[i] != 0;
    const double tie = is_culprit ? off[i].repaired_tie : std::min(off[i].tie, off[i].repaired_tie);
    const double share = is_culprit ? 1 : kFollowerShare;
    const double level = off[i].level;
    const double step = off[i].step;
    double expected = ties.mean(i);
    if (tie >= std::max(level, step)) {
      expected = is_culprit ? repaired[i] : ties.tie(i).predict(repaired);
      blames[i].given = main_predictors(ties, i);
    } else if (step > level) {
      expected = ties.step(i).predict(repaired);
    }
    blames[i].expected = ties.in_own_units(i, expected);
    const double moved = std::abs(ties.in_own_units(i, raw[i]) - blames[i].expected);
    const double most = kGross + moved / (kLeastShare * std::abs(blames[i].expected) + 1e-300);
    blames[i].weight = static_cast<float>(
        std::min(std::max({damped(std::min(tie, off[i].tie)), share * level, share * damped(step)}), most));
  }
  return blames;
}

}  // namespace shoal::watch
