#include "stream/watch/baseline.h"

#include <algorithm>
#include <cmath>

#include "stream/watch/signal_kind.h"

namespace shoal::watch {
namespace {

constexpr float kOthersShare = 0.5;
constexpr float kOthersFrom = 6;
constexpr float kFindingBits = 8;
constexpr std::size_t kFewestHealthyRows = 30;

}  // namespace

void Baseline::observe(const Snapshot& snapshot, bool follows_on, bool healthy, bool adapt) {
  const bool learning = adapt || healthy || !is_ready();
  if (intake_.follows_on.size() == Intake::kRows) admit_newcomers();
  const auto fields = roster_.arrange(snapshot, learning);
  for (Cohort& cohort : cohorts_)
    cohort.observe(fields, {.follows_on = follows_on, .judging = !healthy, .learning = learning});

  is_settled_.resize(fields.size());
  for (std::size_t slot = 0; slot < fields.size(); ++slot) {
    if (!is_settled_[slot] && fields[slot] != nullptr) intake_.add(slot, *fields[slot]);
  }
  intake_.end_row(follows_on);
}

void Baseline::admit_newcomers() {
  std::vector<Arrival> arrivals;
  for (auto& [slot, newcomer] : intake_.newcomers) {
    const Kind kind = kind_of(newcomer.values);
    if (kind == Kind::undecided) {
      roster_.release(slot);
      continue;
    }
    is_settled_[slot] = true;
    if (kind != Kind::ignored)
      arrivals.push_back({.slot = slot, .kind = kind, .first_rows = std::move(newcomer)});
  }
  if (!arrivals.empty()) cohorts_.emplace_back(arrivals, intake_.follows_on);
  intake_ = {};
}

std::size_t Baseline::signals() const {
  std::size_t count = 0;
  for (const Cohort& cohort : cohorts_) count += cohort.is_ready() ? cohort.size() : 0;
  return count;
}

std::optional<double> Baseline::bits() const {
  if (!is_ready()) return std::nullopt;
  const double by_chance = std::log2(static_cast<double>(signals()));
  const double noteworthy = by_chance + kOthersFrom;
  double most = 0;
  double beyond = 0;
  for (const Cohort& cohort : cohorts_) {
    if (!cohort.is_ready()) continue;
    for (const Panel& panel : cohort.panels()) {
      for (std::size_t column = 0; column < panel.width(); ++column) {
        const double bits = panel.surprise(column).bits();
        most = std::max(most, bits);
        beyond += std::max(0.0, bits - noteworthy);
      }
    }
  }
  return most - by_chance + kOthersShare * (beyond - std::max(0.0, most - noteworthy));
}

bool Baseline::has_sensor_fault() const { return std::ranges::any_of(cohorts_, &Cohort::has_sensor_fault); }

std::vector<Finding> Baseline::explain() {
  std::vector<Finding> findings;
  for (Cohort& cohort : cohorts_) {
    if (cohort.is_ready()) cohort.explain(roster_, kFindingBits, findings);
  }
  return findings;
}

void Baseline::learn(Trust trust, bool adapt) {
  for (Cohort& cohort : cohorts_) {
    if (!cohort.is_ready()) {
      cohort.learn(Trust::healthy);
    } else if (adapt || trust == Trust::healthy) {
      cohort.learn(trust);
    }
  }
}

void Baseline::end_learning() {
  if (intake_.follows_on.size() >= kFewestHealthyRows) admit_newcomers();
  for (Cohort& cohort : cohorts_) cohort.end_learning();
}

void Baseline::restart(bool adapt) {
  for (Cohort& cohort : cohorts_) cohort.restart(adapt);
}

void Baseline::inherit(const Baseline& earlier, const Names& changed) {
  for (Cohort& cohort : cohorts_) {
    for (std::size_t member = 0; member < cohort.size(); ++member) {
      const std::string& name = roster_.name(cohort.slot(member));
      if (std::ranges::binary_search(changed, name, natural_less)) continue;
      if (const auto found = earlier.find(name)) cohort.inherit(member, *found->first, found->second);
    }
  }
}

bool Baseline::is_ready() const { return !cohorts_.empty() && cohorts_.front().is_ready(); }

std::optional<std::pair<const Cohort*, std::size_t>> Baseline::find(std::string_view name) const {
  const auto slot = roster_.find(name);
  if (!slot) return std::nullopt;
  for (const Cohort& cohort : cohorts_) {
    if (const auto member = cohort.find(*slot)) return std::pair(&cohort, *member);
  }
  return std::nullopt;
}

std::optional<Profile> Baseline::profile(std::string_view name) const {
  const auto found = find(name);
  if (!found) return std::nullopt;
  return found->first->profile(found->second);
}

std::size_t Baseline::bytes() const {
  std::size_t total = roster_.bytes() + intake_.bytes();
  for (const Cohort& cohort : cohorts_) total += cohort.bytes();
  return total;
}

}  // namespace shoal::watch
