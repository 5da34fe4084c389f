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
  std::vector<Series> arranged(snapshot.size(), Series{.joined_at = next_});
  for (Series& series : series_) {
    const auto place = places.find(series.name);
    (place == places.end() ? arranged.emplace_back() : arranged[place->second]) = std::move(series);
  }
  run_place_.reset();
  for (std::size_t i = 0; i < snapshot.size(); ++i) {
    if (!snapshot[i].name.empty() && snapshot[i].name == options.run_column) run_place_ = i;
    arranged[i].name = snapshot[i].name;
    // A new variable was missing until now.
    arranged[i].ring.resize(held_);
    arranged[i].waiting.resize(entered_ + waiting_);
  }
  series_ = std::move(arranged);
  named_ = snapshot.size();
  return {};
}

// The snapshot is the one that ring_end() has just passed.
template <class ValueOf>
void SlidingWindow::enter_ring(const ValueOf& value_of, Time time, const WindowOptions& options) {
  const bool timed = time != kNoTime || !times_.empty();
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
  for (std::size_t i = 0, count = series_.size(); i < count; ++i) put(series_[i].ring, value_of(i));
  for (Series& series : retired_)
    put(series.ring, entered_ < series.waiting.size() ? series.waiting[entered_] : Value());
  if (timed) put(times_, time);

  if (!breaks_.empty() && breaks_.front() + capacity == ring_end()) breaks_.pop_front();
  std::erase_if(retired_, [&](const Series& series) { return series.left_at == ring_end(); });
  due_ = is_hop_end(ring_end(), options);
}

Status SlidingWindow::add(const Snapshot& snapshot, std::optional<Time> time, const WindowOptions& options) {
  if (!options.size && held_ == kMaxRows) {
    return Refusal{Cause::limit,
                   fmt::format("a window holds at most {}; set window.size", counted(kMaxRows, "row"))};
  }
  if (!has_same_names(snapshot)) {
    if (Status status = rearrange_for(snapshot, options); !status.ok()) return status;
  }
  ++next_;
  const auto value_of = [&](std::size_t i) { return i < snapshot.size() ? snapshot[i].value : Value(); };
  if (due_) {
    ++waiting_;
    for (std::size_t i = 0; i < series_.size(); ++i) series_[i].waiting.push_back(value_of(i));
    waiting_times_.push_back(time.value_or(kNoTime));
  } else {
    enter_ring(value_of, time.value_or(kNoTime), options);
  }
  follow_runs(run_place_ ? snapshot[*run_place_].value : Value(), options);
  if (series_.size() > named_ && ends_hop(options)) retire_absent(options);
  return {};
}

// A variable that no snapshot of a window names has left, and frees its place under the limit.
void SlidingWindow::retire_absent(const WindowOptions& options) {
  const auto stays = [&](const Series& series) { return series.named_until + *options.size > next_; };
  const auto left =
      std::stable_partition(series_.begin() + static_cast<std::ptrdiff_t>(named_), series_.end(), stays);
  for (auto series = left; waiting_ > 0 && series != series_.end(); ++series)
    retired_.emplace_back(std::move(*series)).left_at = next_;
  series_.erase(left, series_.end());
}

void SlidingWindow::follow_runs(Value run, const WindowOptions& options) {
  if (std::exchange(run_, run) == run) return;
  // Any other column was named on purpose.
  if (options.run_column != kUsualRunColumn || run_labels_.starts_a_run(run, next_ - 1)) mark_break();
}

void SlidingWindow::mark_break() {
  if (next_ > 1 && !ends_in_break()) breaks_.push_back(next_ - 1);
}

std::size_t SlidingWindow::bytes() const {
  std::size_t total = sizeof(*this) + breaks_.size() * sizeof(std::uint64_t) + times_.size() * sizeof(Time);
  for (const Series& series : series_) total += sizeof(series) + series.name.size() + held_ * sizeof(Value);
  return total;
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
  Window window{.first = ring_end() - rows, .rows = rows, .times = latest(times_, rows, options)};
  const bool recurs = run_labels_.recurs_before(ring_end());
  for (auto number = breaks_.begin(); number != breaks_.end() && *number < ring_end(); ++number) {
    if (!recurs || !run_labels_.took_for_a_start(*number))
      window.breaks.push_back(static_cast<Row>(*number - window.first));
  }
  for (std::vector<Series>* some : {&series_, &retired_}) {
    for (Series& series : *some) {
      if (series.joined_at >= ring_end()) continue;
      const std::optional<Value> earlier = held_ > rows ? std::optional(series.ring[oldest_]) : std::nullopt;
      window.signals.push_back({.name = series.name,
                                .values = latest(series.ring, rows, options),
                                .earlier = earlier,
                                .recurs = recurs && series.name == options.run_column});
    }
  }
  std::ranges::sort(window.signals, natural_less, &Signal::name);
  pass_over(options);
  return window;
}

void SlidingWindow::pass_over(const WindowOptions& options) {
  for (due_ = false; waiting_ > 0 && !due_; ++entered_) {
    --waiting_;
    enter_ring([&](std::size_t i) { return series_[i].waiting[entered_]; }, waiting_times_[entered_],
               options);
  }
  if (entered_ <= waiting_)
    return;  // Closing up only now and then keeps a long backlog's cost in proportion.
  const auto close_up = [&](auto& waiting) {
    waiting.erase(waiting.begin(),
                  waiting.begin() + static_cast<std::ptrdiff_t>(std::min(entered_, waiting.size())));
    waiting.shrink_to_fit();
  };
  for (Series& series : series_) close_up(series.waiting);
  for (Series& series : retired_) close_up(series.waiting);
  close_up(waiting_times_);
  entered_ = 0;
}

}  // namespace shoal
