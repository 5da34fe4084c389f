#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "config/settings.h"
#include "stream/coding/coded_window.h"
#include "stream/record/record.h"

namespace shoal {

// Everything about one system that decides its later windows, as a plain value: a copy that is fed the
// same snapshots, under the same settings, cuts the same windows.
class SlidingWindow {
 public:
  // A refused snapshot changes nothing.
  Status add(const Snapshot& snapshot, const Settings& settings);

  // Says that the last snapshot does not follow on from the one before, so that no change or transition is
  // measured between them. add() calls it at a new run.
  void mark_break();

  // Whether the last snapshot completed a window. Never, if the window has no size.
  bool window_due(const WindowSettings& window) const;

  // Codes the latest window or, if the window has no size, all that was added. That is then given up
  // instead of copied, so only one such window can be cut.
  CodedWindow cut_window(const Settings& settings);

  // The same window, uncoded.
  std::shared_ptr<const Window> raw_window(const Settings& settings);

  std::uint64_t next() const { return next_; }
  std::size_t held() const { return held_; }
  std::size_t bytes() const;

  bool operator==(const SlidingWindow&) const = default;
  template <class Archive>
  void serialize(Archive& archive) {
    archive(series_, named_, next_, held_, oldest_, breaks_, run_place_, run_);
  }

 private:
  struct Series {
    std::string name;
    std::vector<Value> ring;  // `held_` values: a window, and the one before it that changes need.
    Encoder coding;
    std::uint64_t named_until = 0;  // Once absent: one past the last snapshot that had it.

    bool operator==(const Series&) const = default;
    template <class Archive>
    void serialize(Archive& archive) {
      archive(name, ring, coding, named_until);
    }
  };

  bool has_same_names(const Snapshot& snapshot) const;
  Status rearrange_for(const Snapshot& snapshot, const Settings& settings);
  Signal latest(Series& series, const WindowSettings& window);
  std::vector<Row> breaks_since(std::uint64_t first) const;

  std::vector<Series> series_;  // The last snapshot's variables in its order, then the absent ones.
  std::size_t named_ = 0;       // Variables in the last snapshot.
  std::uint64_t next_ = 0;
  std::size_t held_ = 0;
  std::size_t oldest_ = 0;                // Place in the rings.
  std::deque<std::uint64_t> breaks_;      // Numbers of the marked snapshots in the latest window, ascending.
  std::optional<std::size_t> run_place_;  // Of the run column in the last snapshot.
  Value run_;                             // The last snapshot's. Missing is a value like any other.
};

}  // namespace shoal
