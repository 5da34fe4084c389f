#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "stream/record/names.h"

namespace shoal::watch {

// Remembers each signal's recent incidents, to tell a habit from a fault: a nightly job, or a machine that
// stands still between shifts, never lasts long enough at one time to become normal.
class Recurrence {
 public:
  // `began` is the number of a snapshot.
  void record(const Names& variables, std::uint64_t began, std::uint64_t rows);
  // Whether an incident that has lasted for so many rows keeps to the schedule of three before it, or is long
  // like three before it.
  bool is_habit(const std::string& variable, std::uint64_t began, std::uint64_t rows) const;
  // True only the first time for any of these.
  bool mark_announced(const Names& variables);
  std::size_t bytes() const;

  bool operator==(const Recurrence&) const = default;
  template <class Archive>
  void serialize(Archive& archive) {
    archive(pasts_);
  }

 private:
  struct Past {
    std::vector<std::uint64_t> onsets;  // The last few, oldest first.
    double long_ones = 0;               // How many were long, faded up to the last onset.
    bool is_announced = false;

    bool operator==(const Past&) const = default;
    template <class Archive>
    void serialize(Archive& archive) {
      archive(onsets, long_ones, is_announced);
    }
  };

  std::map<std::string, Past> pasts_;
};

}  // namespace shoal::watch
