#include <fmt/core.h>
#include <zlib.h>

#include <cereal/archives/binary.hpp>
#include <cereal/types/array.hpp>
#include <cereal/types/deque.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/utility.hpp>
#include <cereal/types/vector.hpp>
#include <sstream>

#include "stream/decode/bytes.h"
#include "stream/pipeline/system_stream.h"
#include "stream/state/delta.h"
#include "stream/track/tracker.h"

// Values are most of the state, so they go as one block and not one by one.
namespace cereal {

inline void save(BinaryOutputArchive& archive, const std::vector<shoal::Value>& values) {
  archive(make_size_tag(static_cast<size_type>(values.size())));
  archive.saveBinary(values.data(), std::ssize(values) * std::streamsize{sizeof(shoal::Value)});
}

inline void load(BinaryInputArchive& archive, std::vector<shoal::Value>& values) {
  size_type size = 0;
  archive(make_size_tag(size));
  values.resize(size);
  archive.loadBinary(values.data(), std::ssize(values) * std::streamsize{sizeof(shoal::Value)});
}

}  // namespace cereal

namespace shoal {
namespace {

// The bytes are those of a 64-bit little-endian machine. A change to any stored struct needs a new version,
// and a reader for the old one; tests/stream/state_sample_1.bin holds each release to that.
constexpr std::uint32_t kVersion = 1;
constexpr std::string_view kMagic = "shoal.state";
static_assert(sizeof(std::size_t) == 8);

// Follows the magic. The checksum covers the version and all after the header.
struct Header {
  std::uint32_t version = 0;
  std::uint32_t checksum = 0;
};
constexpr std::size_t kHeaderBytes = kMagic.size() + sizeof(Header);

std::uint32_t checksum_of(std::uint32_t version, std::string_view body) {
  return static_cast<std::uint32_t>(
      crc32_z(version, reinterpret_cast<const Bytef*>(body.data()), body.size()));
}

template <class T>
std::string to_bytes(const T& value, std::size_t lead = 0) {
  std::ostringstream stream(std::string(lead, '\0'), std::ios::ate);
  {
    cereal::BinaryOutputArchive archive(stream);
    archive(value);
  }
  return std::move(stream).str();
}

struct ViewBuffer : std::streambuf {
  explicit ViewBuffer(std::string_view bytes) {
    char* begin = const_cast<char*>(bytes.data());  // Only read.
    setg(begin, begin, begin + bytes.size());
  }
};

template <class T>
T from_bytes(std::string_view bytes) {
  ViewBuffer buffer(bytes);
  std::istream stream(&buffer);
  T value;
  try {
    cereal::BinaryInputArchive archive(stream);
    archive(value);
  } catch (const std::exception&) {
    throw StateError(Flaw::damaged, "is damaged: a part of it cannot be read");
  }
  if (buffer.in_avail() > 0) throw StateError(Flaw::damaged, "is damaged: a part of it is too long");
  return value;
}

}  // namespace

std::string pack(const Delta& delta) {
  std::string bytes = to_bytes(delta, kHeaderBytes);
  const Header header{kVersion, checksum_of(kVersion, std::string_view(bytes).substr(kHeaderBytes))};
  std::memcpy(bytes.data() + kMagic.copy(bytes.data(), kMagic.size()), &header, sizeof header);
  return bytes;
}

Delta unpack_delta(std::string_view bytes) {
  ByteReader reader(bytes);
  const bool ours = reader.take(kMagic.size()) == kMagic;
  const auto version = reader.word<std::uint32_t>();
  const auto checksum = reader.word<std::uint32_t>();
  const std::string_view body = reader.take(reader.left());
  if (!ours || reader.failed() || checksum != checksum_of(version, body))
    throw StateError(Flaw::damaged, "is damaged: a checksum is wrong");
  if (version > kVersion) {
    throw StateError(Flaw::newer,
                     fmt::format("was written by a newer shoal, in format {}; this one reads up to {}",
                                 version, kVersion));
  }
  return from_bytes<Delta>(body);
}

std::string pack(const SystemStream& stream) { return to_bytes(stream); }
SystemStream unpack_stream(std::string_view bytes) { return from_bytes<SystemStream>(bytes); }

std::string pack(const Tracker& tracker) { return to_bytes(tracker); }
Tracker unpack_tracker(std::string_view bytes) {
  return bytes.empty() ? Tracker() : from_bytes<Tracker>(bytes);
}

}  // namespace shoal
