#include "stream/daemon/bookmark.h"

#include <fmt/core.h>

#include <sstream>

namespace shoal {
namespace {

constexpr std::string_view kVersion = "shoal/1";

}  // namespace

// Hexadecimal text, since old librdkafka cuts metadata at a zero byte. Offsets count from `resume`.
Commit to_commit(const Bookmark& bookmark) {
  std::string text =
      fmt::format("{} {:x} {:x}", kVersion, bookmark.resume, bookmark.published - bookmark.resume);
  for (const auto& [hash, mark] : bookmark.marks) {
    text += fmt::format(" {:x} {:x} {:x}", hash, mark.number, mark.offset - bookmark.resume);
  }
  return {.offset = bookmark.resume, .metadata = text};
}

std::optional<Bookmark> to_bookmark(const Commit& commit) {
  std::istringstream text(commit.metadata);
  const auto read_offset = [&] {
    std::uint64_t distance = 0;
    text >> distance;
    return static_cast<Offset>(static_cast<std::uint64_t>(commit.offset) + distance);
  };
  std::string version;
  Bookmark bookmark;
  text >> version >> std::hex >> bookmark.resume;
  bookmark.published = read_offset();
  for (std::uint64_t hash = 0; text >> hash;) {
    Mark& mark = bookmark.marks[hash];
    text >> mark.number;
    mark.offset = read_offset();
  }
  // Whatever is foreign, damaged or moved to another offset does not survive the round trip.
  const bool intact = bookmark.resume == commit.offset && bookmark.published >= bookmark.resume &&
                      to_commit(bookmark) == commit;
  return intact ? std::optional(bookmark) : std::nullopt;
}

}  // namespace shoal
