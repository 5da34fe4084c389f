#include "stream/window/sliding_window.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "stream/coding/policies.h"

namespace shoal {

bool SlidingWindow::has_same_names(const Snapshot& snapshot) const {
  return snapshot.size() == named_ && std::equal(snapshot.begin(), snapshot.end(), series_.begin(),
                                                 [](const Field& field, const Series& series) {
                                                   return same_text(field.name, series.name);
                                                 });
}

Status SlidingWindow::rearrange_for(const Snapshot& snapshot, const Settings& settings) {
  const Limits& limits = settings.limits;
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
    if (!snapshot[i].name.empty() && snapshot[i].name == settings.input.run_column) run_place_ = i;
    arranged[i].name = snapshot[i].name;
    arranged[i].ring.resize(held_);  // A new variable was missing until now.
  }
  series_ = std::move(arranged);
  named_ = snapshot.size();
  return {};
}

Status SlidingWindow::add(const Snapshot& snapshot, const Settings& settings) {
  if (!settings.window.size && held_ == kMaxRows) {
    return Refusal{Cause::limit,
                   fmt::format("a window holds at most {}; set window.size", counted(kMaxRows, "row"))};
  }
  if (!has_same_names(snapshot)) {
    if (Status status = rearrange_for(snapshot, settings); !status.ok()) return status;
  }
  const std::size_t capacity = settings.window.size.value_or(kMaxRows) + 1;
  const bool grows = held_ < capacity;
  const std::size_t place = grows ? held_++ : oldest_++;
  if (oldest_ == capacity) oldest_ = 0;
  for (std::size_t i = 0, count = series_.size(); i < count; ++i) {
    std::vector<Value>& ring = series_[i].ring;
    const Value value = i < snapshot.size() ? snapshot[i].value : Value();
    if (!grows) {
      ring[place] = value;
      continue;
    }
    if (ring.size() == ring.capacity()) ring.reserve(std::min(capacity, 4 * held_));
    ring.push_back(value);
  }
  ++next_;

  const Value run = run_place_ ? snapshot[*run_place_].value : Value();
  if (std::exchange(run_, run) != run) mark_break();
  if (!breaks_.empty() && next_ - breaks_.front() == capacity) breaks_.pop_front();
  return {};
}

void SlidingWindow::mark_break() {
  if (held_ > 1 && (breaks_.empty() || breaks_.back() != next_ - 1)) breaks_.push_back(next_ - 1);
}

std::size_t SlidingWindow::bytes() const {
  std::size_t total = sizeof(*this) + breaks_.size() * sizeof(std::uint64_t);
  for (const Series& series : series_) total += sizeof(series) + series.name.size() + held_ * sizeof(Value);
  return total;
}

bool SlidingWindow::window_due(const WindowSettings& window) const {
  if (!window.size || held_ < *window.size) return false;
  const std::uint64_t first = next_ - *window.size;
  return first % window.hop_or_default() == 0 && (first == 0 || held_ > *window.size);
}

Signal SlidingWindow::latest(Series& series, const WindowSettings& window) {
  if (!window.size) return {.values = std::move(series.ring), .earlier = std::nullopt, .breaks = {}};
  Signal signal{.values = std::vector<Value>(held_), .earlier = std::nullopt, .breaks = {}};
  std::ranges::rotate_copy(series.ring, series.ring.begin() + static_cast<std::ptrdiff_t>(oldest_),
                           signal.values.begin());
  if (held_ > *window.size) {
    signal.earlier = signal.values.front();
    signal.values.erase(signal.values.begin());
  }
  return signal;
}

std::vector<Row> SlidingWindow::breaks_since(std::uint64_t first) const {
  std::vector<Row> rows;
  rows.reserve(breaks_.size());
  for (const std::uint64_t number : breaks_) rows.push_back(static_cast<Row>(number - first));
  return rows;
}

std::shared_ptr<const Window> SlidingWindow::raw_window(const Settings& settings) {
  auto window = std::make_shared<Window>();
  window->size = settings.window.size.value_or(held_);
  window->first = next_ - window->size;
  window->breaks = breaks_since(window->first);
  for (std::size_t i = 0; i < series_.size(); ++i) {
    Series& series = series_[i];
    const bool left = i >= named_ && series.named_until <= window->first;
    if (left || unusable_by_name(series.name, settings) == Unusable::run_column) continue;
    window->variables.push_back({series.name, latest(series, settings.window)});
    window->variables.back().signal.breaks = window->breaks;
  }
  std::ranges::sort(window->variables, natural_less, &NamedSignal::name);
  return window;
}

CodedWindow SlidingWindow::cut_window(const Settings& settings) {
  const std::size_t size = settings.window.size.value_or(held_);
  const std::uint64_t first = next_ - size;
  // A variable that no snapshot of the window names has left, and frees its place under the limit.
  series_.erase(std::remove_if(series_.begin() + static_cast<std::ptrdiff_t>(named_), series_.end(),
                               [&](const Series& series) { return series.named_until <= first; }),
                series_.end());
  if (settings.window.raw_only) return {{}, {}, {}, raw_window(settings)};

  const std::vector<Row> breaks = breaks_since(first);
  std::vector<UncodedVariable> variables;
  variables.reserve(series_.size());
  for (Series& series : series_) {
    variables.push_back({series.name, latest(series, settings.window), &series.coding});
    variables.back().signal.breaks = breaks;
  }
  CodedWindow window = code_window(first, size, breaks, variables, settings);
  if (settings.published.any() && settings.window.size) window.raw = raw_window(settings);
  return window;
}

}  // namespace shoal
