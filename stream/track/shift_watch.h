#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>

#include "stream/coding/coded_window.h"
#include "stream/report/report.h"
#include "stream/track/event.h"
#include "stream/track/level_watch.h"

namespace shoal {

// Announces the signals whose levels have moved, in one event for each window.
// It reads the rows in fixed blocks, whatever the hop.
class ShiftWatch {
 public:
  std::optional<Event> follow(std::span<const Levels> signals, const Report& report);

  // Those that have shifted within the last window followed.
  [[nodiscard]] Names unsettled() const;

  bool operator==(const ShiftWatch&) const = default;
  template <class Archive>
  void serialize(Archive& archive) {
    archive(watched_, next_block_);
  }

 private:
  struct Watched {
    std::optional<LevelWatch> watch;
    // After a shift, a window that starts here or later is the new normal.
    std::optional<std::uint64_t> learn_from;

    bool operator==(const Watched&) const = default;
    template <class Archive>
    void serialize(Archive& archive) {
      archive(watch, learn_from);
    }
  };

  std::map<std::string, Watched> watched_;
  std::uint64_t next_block_ = 0;
};

}  // namespace shoal
