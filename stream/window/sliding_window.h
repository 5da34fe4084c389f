#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "stream/record/record.h"
#include "stream/window/options.h"
#include "stream/window/run_labels.h"
#include "stream/window/window.h"

namespace shoal {

// A system's latest snapshots, as a plain value: a copy that is fed the same snapshots, under the same
// options, cuts the same windows.
class SlidingWindow {
 public:
  // A refused snapshot changes nothing.
  Status add(const Snapshot& snapshot, std::optional<Time> time, const WindowOptions& options);

  // Says that the last snapshot does not follow on from the one before, so that no change or transition is
  // measured between them. add() calls it at a new run.
  void mark_break();
  bool ends_in_break() const { return !breaks_.empty() && breaks_.back() == next_ - 1; }

  // Whether the last snapshot completed a hop. Never, if the window has no size.
  bool is_due(const WindowOptions& options) const;

  // The latest window or, if windows have no size, all that was added. That is then given up instead of
  // copied, so only one such window can be cut.
  Window cut(const WindowOptions& options);

  std::uint64_t next() const { return next_; }
  std::size_t held() const { return held_; }
  std::size_t bytes() const;

  bool operator==(const SlidingWindow&) const = default;
  template <class Archive>
  void serialize(Archive& archive) {
    archive(series_, times_, named_, next_, held_, oldest_, breaks_, run_place_, run_, run_labels_);
  }

 private:
  friend struct Format1;

  struct Series {
    std::string name;
    std::vector<Value> ring;        // `held_` values: a window, and the one before it that changes need.
    std::uint64_t named_until = 0;  // Once absent: one past the last snapshot that had it.

    bool operator==(const Series&) const = default;
    template <class Archive>
    void serialize(Archive& archive) {
      archive(name, ring, named_until);
    }
  };

  bool has_same_names(const Snapshot& snapshot) const;
  Status rearrange_for(const Snapshot& snapshot, const WindowOptions& options);
  void follow_runs(Value run, const WindowOptions& options);
  template <class T>
  std::vector<T> latest(std::vector<T>& ring, std::size_t rows, const WindowOptions& options);

  std::vector<Series> series_;  // The last snapshot's variables in its order, then the absent ones.
  std::vector<Time> times_;     // A ring too, once a snapshot has had a time.
  std::size_t named_ = 0;       // Variables in the last snapshot.
  std::uint64_t next_ = 0;
  std::size_t held_ = 0;
  std::size_t oldest_ = 0;                // Place in the rings.
  std::deque<std::uint64_t> breaks_;      // Numbers of the marked snapshots in the latest window, ascending.
  std::optional<std::size_t> run_place_;  // Of the run column in the last snapshot.
  Value run_;                             // The last snapshot's. Missing is a value like any other.
  RunLabels run_labels_;
};

}  // namespace shoal
