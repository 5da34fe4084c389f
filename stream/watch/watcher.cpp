#include "stream/watch/watcher.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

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

}  // namespace

void Watcher::add(const Snapshot& snapshot, const Moment& now, bool follows_on, const WatchOptions& options,
                  std::vector<WatchEvent>& events) {
  last_ = now;
  recent_.resize(kRecent);
  recent_[now.snapshot % kRecent] = now;
  baseline_.observe(snapshot, follows_on, false, options.adapt);
  score_ = baseline_.bits();
  if (score_) {
    *score_ -= kOffset;
    if (baseline_.has_sensor_fault()) score_ = std::max(*score_, watch::kSensorFaultBits);
    stirred_rows_ = *score_ >= kRaisedScore ? stirred_rows_ + 1 : 0;
    const bool alarming = *score_ >= std::log2(static_cast<double>(options.false_alarm_every));
    if (alarming || open_) follow_incident(alarming, options, events);
  }
  baseline_.learn(open_ ? Trust::suspect : Trust::ordinary, options.adapt);
  if (open_ && options.adapt && open_->rows() > kRowsToSettle)
    prepare_new_normal(snapshot, follows_on, events);
}

void Watcher::follow_incident(bool alarming, const WatchOptions& options, std::vector<WatchEvent>& events) {
  const std::vector<watch::Finding> findings = baseline_.explain();
  const bool opens = !open_;
  if (opens) {
    if (findings.empty()) return;
    std::uint64_t age = std::max<std::uint64_t>(stirred_rows_, 1) - 1;
    for (const watch::Finding& finding : findings) age = std::max(age, finding.age);
    open_.emplace(issue_id(), rows_ago(age), baseline_.signals());
  }
  open_->add(findings, last_, *score_, alarming);
  if (opens) {
    events.push_back(event_of(WatchEvent::Type::opened, open_->announce()));
  } else if (open_->is_over()) {
    events.push_back(event_of(WatchEvent::Type::closed, open_->end()));
    open_.reset();
    successor_.reset();
    stirred_rows_ = 0;
    baseline_.restart(options.adapt);
  } else if (open_->has_news()) {
    events.push_back(event_of(WatchEvent::Type::updated, open_->announce()));
  }
}

void Watcher::prepare_new_normal(const Snapshot& snapshot, bool follows_on, std::vector<WatchEvent>& events) {
  if (!successor_) successor_.emplace();
  successor_->observe(snapshot, follows_on, true, true);
  successor_->learn(Trust::healthy, true);
  if (open_->rows() < kRowsToNewNormal) return;

  successor_->end_learning();
  WatchEvent closed = event_of(WatchEvent::Type::closed, open_->end());
  WatchEvent shifted = closed;
  shifted.type = WatchEvent::Type::shifted;
  measure_shift(baseline_, *successor_, *open_, shifted);
  shifted.message = watch::message_for(shifted);
  events.push_back(std::move(shifted));
  events.push_back(std::move(closed));

  successor_->inherit(baseline_, open_->lasting_suspects());
  baseline_ = std::move(*successor_);
  baseline_.restart(true);
  successor_.reset();
  open_.reset();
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
  baseline_.learn(Trust::healthy, options.adapt);
}

bool Watcher::end_learning(const WatchOptions& /*options*/) {
  baseline_.end_learning();
  baseline_.restart(true);
  return baseline_.is_ready();
}

void Watcher::finish(std::vector<WatchEvent>& events) {
  if (open_) events.push_back(event_of(WatchEvent::Type::updated, open_->announce()));
}

std::string Watcher::issue_id() { return fmt::format("i{}", ++ids_issued_); }

std::size_t Watcher::bytes() const {
  return sizeof(Watcher) + recent_.size() * sizeof(Moment) + baseline_.bytes() +
         (successor_ ? successor_->bytes() : 0) + (open_ ? open_->bytes() : 0);
}

}  // namespace shoal
