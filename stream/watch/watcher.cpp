#include "stream/watch/watcher.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "estimators/watch/joint_surprise.h"
#include "stream/watch/sentences.h"
#include "stream/watch/shift.h"

namespace shoal {
namespace {

using watch::Trust;

constexpr std::uint64_t kRowsToNewNormal = 1000;
constexpr std::uint64_t kRowsToSettle = 400;  // The new normal is learnt from the rows after these.
constexpr double kRaisedScore = 8;
constexpr std::size_t kRecent = 64;
constexpr float kOffset = 0;
constexpr std::size_t kMostOpen = 4;

double alarm_score(const WatchOptions& options) {
  return std::log2(static_cast<double>(options.false_alarm_every)) + kOffset;
}

}  // namespace

void Watcher::add(const Snapshot& snapshot, const Moment& now, bool follows_on, const WatchOptions& options,
                  std::vector<WatchEvent>& events) {
  last_ = now;
  recent_.resize(kRecent);
  recent_[now.snapshot % kRecent] = now;
  baseline_.observe(snapshot, follows_on, false, options.adapt);
  score_ = baseline_.bits();
  if (score_) {
    const double offset = calibration_.offset(alarm_score(options));
    if (options.adapt) calibration_.learn(*score_);
    score_ = std::max(0.0, *score_ - offset);
    stirred_rows_ = *score_ >= kRaisedScore ? stirred_rows_ + 1 : 0;
    if (*score_ >= alarm_score(options) || !open_.empty()) follow_incidents(options, events);
  }
  for (const watch::OpenIncident& open : open_) {
    if (open.is_habit) continue;
    for (const Suspect& suspect : open.incident().suspects) baseline_.distrust(suspect.variable);
  }
  baseline_.learn(Trust::ordinary, options.adapt);
  if (options.adapt && !open_.empty() && open_.front().rows() > kRowsToSettle)
    prepare_new_normal(snapshot, follows_on, events);
}

void Watcher::follow_incidents(const WatchOptions& options, std::vector<WatchEvent>& events) {
  // Each finding goes to the incident that its signal is part of. The rest open one, or join the newest.
  std::vector<std::vector<watch::Finding>> shares(open_.size());
  std::vector<watch::Finding> rest;
  for (watch::Finding& finding : baseline_.explain()) {
    const auto owner = std::ranges::find_if(
        open_, [&](const auto& open) { return open.involves(finding.suspect.variable); });
    (owner == open_.end() ? rest : shares[static_cast<std::size_t>(owner - open_.begin())])
        .push_back(std::move(finding));
  }
  const bool opens = is_new_fault(rest, options);
  if (opens) {
    std::uint64_t age = open_.empty() ? std::max<std::uint64_t>(stirred_rows_, 1) - 1 : 0;
    for (const watch::Finding& finding : rest) age = std::max(age, finding.age);
    open_.emplace_back(issue_id(), rows_ago(age), baseline_.signals());
    shares.emplace_back();
  }
  if (open_.empty()) return;
  shares.back().insert(shares.back().end(), rest.begin(), rest.end());

  for (std::size_t i = 0; i < open_.size(); ++i) {
    watch::OpenIncident& open = open_[i];
    watch::JointSurprise joint(baseline_.signals());
    for (const watch::Finding& finding : shares[i]) joint.add(finding.suspect.bits);
    open.add(shares[i], last_, joint.bits());
    open.is_habit = open.is_habit || (options.adapt && recurrence_.is_habit(open.incident().suspects.front().variable, open.incident().began.snapshot, open.rows()));
 if (open.rows() == 1) {
      
      events.push_back(event_of(WatchEvent::Type::opened, open.announce()));
    } else if (open.is_over()) {
      events.push_back(event_of(WatchEvent::Type::closed, open.end()));
      for (const std::string& name : open.involved()) baseline_.restart(name, options.adapt);
      recurrence_.record(open.involved(), open.incident().began.snapshot, open.incident().ended->snapshot);
      if (i == 0) successor_.reset();
      stirred_rows_ = 0;
    } else if (open.has_news()) {
      events.push_back(event_of(WatchEvent::Type::updated, open.announce()));
    }
  }
  std::erase_if(open_, [](const watch::OpenIncident& open) { return open.is_over(); });
}

// While an incident is open, another needs evidence of its own: from signals that the first does not explain,
// once that has stopped spreading.
bool Watcher::is_new_fault(std::span<const watch::Finding> findings, const WatchOptions& options) const {
  if (open_.empty()) return !findings.empty();
  if (open_.size() == kMostOpen || open_.back().is_spreading()) return false;
  const auto is_involved = [&](const std::string& name) {
    return std::ranges::any_of(open_, [&](const auto& open) { return open.involves(name); });
  };
  watch::JointSurprise joint(baseline_.signals());
  for (const watch::Finding& finding : findings) {
    if (std::ranges::none_of(finding.suspect.given, is_involved)) joint.add(finding.suspect.bits);
  }
  return joint.bits() - calibration_.offset(alarm_score(options)) >= alarm_score(options);
}

void Watcher::prepare_new_normal(const Snapshot& snapshot, bool follows_on, std::vector<WatchEvent>& events) {
  watch::OpenIncident& oldest = open_.front();
  if (!successor_) successor_.emplace();
  successor_->observe(snapshot, follows_on, true, true);
  successor_->learn(Trust::healthy, true);
  if (oldest.rows() < kRowsToNewNormal) return;

  successor_->end_learning();
  WatchEvent closed = event_of(WatchEvent::Type::closed, oldest.end());
  WatchEvent shifted = closed;
  shifted.type = WatchEvent::Type::shifted;
  measure_shift(baseline_, *successor_, oldest, shifted);
  shifted.message = watch::message_for(shifted);
  events.push_back(std::move(shifted));
  events.push_back(std::move(closed));

  successor_->inherit(baseline_, oldest.lasting_suspects());
  baseline_ = std::move(*successor_);
  successor_.reset();
  open_.erase(open_.begin());
  stirred_rows_ = 0;
}

Moment Watcher::rows_ago(std::uint64_t rows) const {
  const std::uint64_t snapshot =
      last_.snapshot - std::min<std::uint64_t>({rows, kRecent - 1, last_.snapshot});
  return recent_[snapshot % kRecent].snapshot == snapshot ? recent_[snapshot % kRecent] : last_;
}

WatchEvent Watcher::event_of(WatchEvent::Type type, const Incident& incident) const {
  WatchEvent event{.type = type, .raised = last_, .incident = incident};
  for (const Suspect& suspect : incident.suspects) event.variables.push_back(suspect.variable);
  std::ranges::sort(event.variables, natural_less);
  event.message = watch::message_for(event);
  return event;
}

void Watcher::learn(const Snapshot& snapshot, bool follows_on, const WatchOptions& options) {
  baseline_.observe(snapshot, follows_on, true, options.adapt);
  if (const auto bits = baseline_.bits()) calibration_.learn(*bits);
  baseline_.learn(Trust::healthy, options.adapt);
}

bool Watcher::end_learning(const WatchOptions& /*options*/) {
  baseline_.end_learning();
  return baseline_.is_ready();
}

void Watcher::finish(std::vector<WatchEvent>& events) {
  for (watch::OpenIncident& open : open_)
    events.push_back(event_of(WatchEvent::Type::updated, open.announce()));
}

std::string Watcher::issue_id() { return fmt::format("i{}", ++ids_issued_); }

std::vector<const Incident*> Watcher::open_incidents() const {
  std::vector<const Incident*> incidents;
  for (const watch::OpenIncident& open : open_) incidents.push_back(&open.incident());
  return incidents;
}

std::size_t Watcher::bytes() const {
  std::size_t total = sizeof(Watcher) + recent_.size() * sizeof(Moment) + baseline_.bytes();
  if (successor_) total += successor_->bytes();
  for (const watch::OpenIncident& open : open_) total += open.bytes();
  return total;
}

}  // namespace shoal
