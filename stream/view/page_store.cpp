#include "stream/view/page_store.h"

#include <algorithm>
#include <utility>

namespace shoal {

PageStore::Pin PageStore::add(const std::string& system, WindowView view, bool behind) {
  const std::scoped_lock lock(mutex_);
  Pin pin;
  Entry& entry = enter(system, pin);
  if (entry.changed_at >= view.window.last) entry.changed_at.reset();
  if (view.events > 0) entry.changed_at = view.window.last;
  const Condition calm_or_not =
      entry.changed_at >= view.window.first ? Condition::changed : Condition::steady;
  entry.listing = {.name = system,
                   .condition = behind ? Condition::behind : calm_or_not,
                   .last = view.window.end(),
                   .revision = ++revision_};
  entry.history.forget_before(view.window.last - std::min(view.window.last, horizon_));
  entry.history.add(std::move(view));
  entry.history.fit(share_of(system));
  return pin;
}

PageStore::Pin PageStore::add_failure(const std::string& system, std::string why) {
  const std::scoped_lock lock(mutex_);
  Pin pin;
  Listing& listing = enter(system, pin).listing;
  listing.name = system;
  listing.condition = Condition::failing;
  listing.failure = std::move(why);
  return pin;
}

// A history outlasts its pin until its place is needed, so that it survives a reconnection.
PageStore::Entry& PageStore::enter(const std::string& system, Pin& pin) {
  if (entries_.size() == places_ && !entries_.contains(system)) {
    std::erase_if(entries_, [](const auto& entry) { return entry.second.pin.expired(); });
    places_ = entries_.size() + entries_.size() / 4 + 1;
    for (auto& [name, entry] : entries_) entry.history.fit(share_of(name));
  }
  Entry& entry = entries_[system];
  pin = entry.pin.lock();
  if (!pin) entry.pin = pin = std::make_shared<char>();
  return entry;
}

std::size_t PageStore::share_of(const std::string& system) const {
  return std::ranges::count(watched_, system) > 0 ? kMostBytesEach
                                                  : std::min(kMostBytesEach, bytes_ / places_);
}

void PageStore::watch(const std::string& system) {
  const std::scoped_lock lock(mutex_);
  std::erase(watched_, system);
  watched_.push_front(system);
  if (watched_.size() <= kMostWatched) return;
  const auto oldest = entries_.find(watched_.back());
  watched_.pop_back();
  if (oldest != entries_.end()) oldest->second.history.fit(share_of(oldest->first));
}

void PageStore::set_populations(std::string json) {
  const std::scoped_lock lock(mutex_);
  populations_ = json.empty() ? nullptr : std::make_shared<std::string>(std::move(json));
}

WindowView::Text PageStore::populations() const {
  const std::scoped_lock lock(mutex_);
  return populations_;
}

std::vector<Listing> PageStore::listings() const {
  const std::scoped_lock lock(mutex_);
  std::vector<Listing> listings;
  for (const auto& [name, entry] : entries_) {
    if (!entry.pin.expired()) listings.push_back(entry.listing);
  }
  return listings;
}

std::optional<History> PageStore::history(const std::string& system) const {
  const std::scoped_lock lock(mutex_);
  const auto found = entries_.find(system);
  return found == entries_.end() ? std::nullopt : std::optional(found->second.history);
}

}  // namespace shoal
