#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>

#include "stream/kafka/message.h"

namespace shoal {

// One snapshot of one system: its number, and where it lies in the partition.
struct Mark {
  std::uint64_t number = 0;
  Offset offset = 0;

  bool operator==(const Mark&) const = default;
};

// How to resume a partition without stored state: read again from `resume`, refill each system's window
// from its mark, and publish nothing for the messages below `published`.
struct Bookmark {
  Offset resume = 0;
  Offset published = 0;
  // By the hash of the system's name. A system that is not listed counts from 0.
  std::map<std::uint64_t, Mark> marks;

  bool operator==(const Bookmark&) const = default;
};

inline constexpr std::size_t kMaxMetadataBytes = 4096;  // A broker's default offset.metadata.max.bytes.

Commit to_commit(const Bookmark& bookmark);

// Empty if shoal did not write the commit, as after an operator resets the group's offsets.
std::optional<Bookmark> to_bookmark(const Commit& commit);

}  // namespace shoal
