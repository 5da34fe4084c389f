#include "estimators/watch/blame.h"

#include <algorithm>
#include <cmath>
#include <optional>

namespace shoal::watch {
namespace {

constexpr double kOutOfLine = 4;  // Deviations.
constexpr double kGross = 10;
constexpr std::size_t kMostRepairs = 8;
constexpr std::size_t kMostGiven = 3;
constexpr double kFollowerShare = 0.5;  // Of its weight, for a signal that moved as its predictors call for.
// A very steady signal is thousands of deviations out when it moves by 1%. Beyond kGross, one deviation
// counts as at least this share of the level.
constexpr double kLeastShareOfLevel = 0.002;

// One signal's residuals, in deviations that are widened to suit its tails.
struct Distances {
  double level = 0;
  double step = 0;
  double tie = 0;
  double tie_deviation = 1;
  double repaired_tie = 0;
  bool was_culprit = false;  // In the row before.
  bool is_culprit = false;

  double unexcused_tie() const { return std::min(tie, repaired_tie); }
};

Distances distances_of(const LinearTies& ties, std::size_t signal, const Surprise& surprise) {
  const Residuals residuals = ties.residuals(signal);
  const Residuals widths = surprise.tail_widths();
  return {.level = std::abs(residuals.level) / widths.level,
          .step = std::abs(residuals.step) / widths.step,
          .tie = std::abs(residuals.tie) / widths.tie,
          .tie_deviation = ties.tie(signal).deviation * widths.tie};
}

// Measures the other signals against the repaired rows, and names the worst if it is out of line.
std::optional<std::size_t> next_culprit(const LinearTies& ties, std::span<const double> repaired,
                                        std::span<Distances> distances) {
  std::optional<std::size_t> culprit;
  double worst = 0;
  for (std::size_t i = 0; i < distances.size(); ++i) {
    Distances& off = distances[i];
    if (off.is_culprit || !ties.is_predictable(i)) continue;
    off.repaired_tie = std::abs(repaired[i] - ties.tie(i).predict(repaired)) / off.tie_deviation;
    // A lasting offset agrees with its own past, which is no excuse.
    const double tie = off.was_culprit ? off.repaired_tie : off.unexcused_tie();
    // Of two signals that disagree, the culprit is the one that has also left its own course.
    const double guilt = tie * (1 + std::max(off.level, off.step));
    if (tie > kOutOfLine && guilt > worst) {
      culprit = i;
      worst = guilt;
    }
  }
  return culprit;
}

// The other signals whose terms carry a fair share of the prediction, the most telling first.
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

// A tight tie breaks by a thousand deviations when nothing much has moved, and must not outrank a level that
// is so far out.
double damped(double deviations) {
  return deviations <= kGross ? deviations : kGross * (1 + std::log(deviations / kGross));
}

Blame blame_of(const LinearTies& ties, std::size_t signal, std::span<const double> repaired,
               const Distances& off) {
  Blame blame;
  double expected = ties.mean(signal);
  if ((off.is_culprit ? off.repaired_tie : off.unexcused_tie()) > std::max(off.level, off.step)) {
    expected = ties.tie(signal).predict(repaired);
    blame.given = main_predictors(ties, signal);
  } else if (off.step > off.level) {
    expected = ties.step(signal).predict(ties.features());
  }
  blame.expected = ties.in_own_units(signal, expected);

  const double own_share = off.is_culprit ? 1 : kFollowerShare;
  blame.weight = std::max(damped(off.unexcused_tie()), own_share * std::max(off.level, damped(off.step)));
  if (blame.expected != 0) {
    const double share_moved =
        std::abs(ties.in_own_units(signal, ties.features()[signal]) / blame.expected - 1);
    blame.weight = std::min(blame.weight, kGross + share_moved / kLeastShareOfLevel);
  }
  return blame;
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

  std::vector<Distances> distances;
  for (std::size_t i = 0; i < width; ++i) {
    distances.push_back(distances_of(ties, i, surprises[i]));
    distances.back().was_culprit = corrections_[width + i] != 0;
  }
  std::optional<std::size_t> culprit = next_culprit(ties, repaired, distances);
  for (std::size_t repairs = 0; culprit && repairs < kMostRepairs; ++repairs) {
    const double expected = ties.tie(*culprit).predict(repaired);
    repaired[*culprit] = std::clamp(expected, -LinearTies::kFarthest, LinearTies::kFarthest);
    corrections_[*culprit] = repaired[*culprit] - raw[*culprit];
    distances[*culprit].is_culprit = true;
    culprit = next_culprit(ties, repaired, distances);
  }

  std::vector<Blame> blames;
  for (std::size_t i = 0; i < width; ++i) blames.push_back(blame_of(ties, i, repaired, distances[i]));
  return blames;
}

}  // namespace shoal::watch
