#include "stream/window/sliding_window.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>
#include <utility>

namespace shoal {

bool SlidingWindow::has_same_names(const Snapshot& snapshot) const {
  return snapshot.size() == named_ && std::equal(snapshot.begin(), snapshot.end(), series_.begin(),
                                                 [](const Field& field, const Series& series) {
                                                   return same_text(field.name, series.name);
                                                 });
}

Status SlidingWindow::rearrange_for(const Snapshot& snapshot, const WindowOptions& options) {
  const Limits& limits = options.limits;
  if (snapshot.size() > limits.variables) return too_many_variables(limits);
  std::unordered_map<std::string_view, std::size_t> places;
  for (const Field& field : snapshot) {
    if (field.name.size() > limits.name_bytes) return name_too_long(field.name, limits);
    if (!places.emplace(field.name, places.size()).second) {
      return Refusal{Cause::malformed, fmt::format("{} appears twice", in_quotes(field.name))};
    }
  }
  const std::size_t total = snapshot.size() + std::ranges::count_if(series_, [&](const Series& s) {
                              return !places.contains(s.name);
                            });
  if (total > limits.variables) return too_many_variables(limits);

  for (std::size_t i = 0; i < named_; ++i) series_[i].named_until = next_;
  std::vector<Series> arranged(snapshot.size());
  for (Series& series : series_) {
    const auto place = places.find(series.name);
    (place == places.end() ? arranged.emplace_back() : arranged[place->second]) = std::move(series);
  }
  run_place_.reset();
  for (std::size_t i = 0; i < snapshot.size(); ++i) {
    if (!snapshot[i].name.empty() && snapshot[i].name == options.run_column) run_place_ = i;
    arranged[i].name = snapshot[i].name;
    arranged[i].ring.resize(held_);  // A new variable was missing until now.
  }
  series_ = std::move(arranged);
  named_ = snapshot.size();
  return {};
}

Status SlidingWindow::add(const Snapshot& snapshot, std::optional<Time> time, const WindowOptions& options) {
  if (!options.size && held_ == kMaxRows) {
    return Refusal{Cause::limit,
                   fmt::format("a window holds at most {}; set window.size", counted(kMaxRows, "row"))};
  }
  if (!has_same_names(snapshot)) {
    if (Status status = rearrange_for(snapshot, options); !status.ok()) return status;
  }
  const bool timed = time || !times_.empty();
  if (timed) times_.resize(held_, kNoTime);

  const std::size_t capacity = options.size.value_or(kMaxRows) + 1;
  const bool grows = held_ < capacity;
  const std::size_t place = grows ? held_++ : oldest_++;
  if (oldest_ == capacity) oldest_ = 0;
  const auto put = [&](auto& ring, auto item) {
    if (!grows) {
      ring[place] = item;
      return;
    }
    if (ring.size() == ring.capacity()) ring.reserve(std::min(capacity, 4 * held_));
    ring.push_back(item);
  };
  for (std::size_t i = 0, count = series_.size(); i < count; ++i)
    put(series_[i].ring, i < snapshot.size() ? snapshot[i].value : Value());
  if (timed) put(times_, time.value_or(kNoTime));
  ++next_;

  follow_runs(run_place_ ? snapshot[*run_place_].value : Value(), options);
  if (!breaks_.empty() && next_ - breaks_.front() == capacity) breaks_.pop_front();
  // A variable that no snapshot of a window names has left, and frees its place under the limit.
  if (series_.size() > named_ && is_due(options)) {
    const auto has_left = [&](const Series& series) { return series.named_until + *options.size <= next_; };
    series_.erase(
        std::remove_if(series_.begin() + static_cast<std::ptrdiff_t>(named_), series_.end(), has_left),
        series_.end());
  }
  return {};
}

void SlidingWindow::follow_runs(Value run, const WindowOptions& options) {
  if (std::exchange(run_, run) == run || run_labels_.recurs()) return;
  mark_break();
  if (options.run_column != kUsualRunColumn) return;  // Any other was named on purpose.
  for (const std::uint64_t mistaken : run_labels_.note(run, next_ - 1)) std::erase(breaks_, mistaken);
}

void SlidingWindow::mark_break() {
  if (held_ > 1 && !ends_in_break()) breaks_.push_back(next_ - 1);
}

std::size_t SlidingWindow::bytes() const {
  std::size_t total = sizeof(*this) + breaks_.size() * sizeof(std::uint64_t) + times_.size() * sizeof(Time);
  for (const Series& series : series_) total += sizeof(series) + series.name.size() + held_ * sizeof(Value);
  return total;
}

bool SlidingWindow::is_due(const WindowOptions& options) const {
  if (!options.size || held_ < *options.size) return false;
  const std::uint64_t first = next_ - *options.size;
  return first % options.hop == 0 && (first == 0 || held_ > *options.size);
}

// A ring's last rows, oldest first.
template <class T>
std::vector<T> SlidingWindow::latest(std::vector<T>& ring, std::size_t rows, const WindowOptions& options) {
  if (!options.size || ring.empty()) return std::move(ring);
  std::vector<T> items(held_);
  std::ranges::rotate_copy(ring, ring.begin() + static_cast<std::ptrdiff_t>(oldest_), items.begin());
  items.erase(items.begin(), items.end() - static_cast<std::ptrdiff_t>(rows));
  return items;
}

Window SlidingWindow::cut(const WindowOptions& options) {
  const std::size_t rows = std::min(held_, options.size.value_or(held_));
  Window window{.first = next_ - rows, .rows = rows, .times = latest(times_, rows, options)};
  for (const std::uint64_t number : breaks_) window.breaks.push_back(static_cast<Row>(number - window.first));
  for (Series& series : series_) {
    const std::optional<Value> earlier = held_ > rows ? std::optional(series.ring[oldest_]) : std::nullopt;
    window.signals.push_back({.name = series.name,
                              .values = latest(series.ring, rows, options),
                              .earlier = earlier,
                              .recurs = run_labels_.recurs() && series.name == options.run_column});
  }
  std::ranges::sort(window.signals, natural_less, &Signal::name);
  return window;
}

}  // namespace shoal
