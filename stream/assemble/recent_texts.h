#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>

#include "stream/record/record.h"

namespace shoal {

// The spellings of the text values that were last used, since a value keeps only a hash.
class RecentTexts {
 public:
  void note(const Field& field) {
    if (field.value.is_state()) newer_.try_emplace(field.value.sort_key(), field.spelling());
    if (newer_.size() > kMostNewer) older_ = std::exchange(newer_, {});
  }

  // Empty if it is forgotten. It lasts until the next note().
  std::string_view use(Value value) {
    if (!value.is_state()) return {};
    newer_.insert(older_.extract(value.sort_key()));
    const auto found = newer_.find(value.sort_key());
    return found == newer_.end() ? std::string_view() : found->second;
  }

  std::size_t bytes() const { return (newer_.size() + older_.size()) * kBytesEach; }

  bool operator==(const RecentTexts&) const = default;
  template <class Archive>
  void serialize(Archive& archive) {
    archive(newer_, older_);
  }

 private:
  static constexpr std::size_t kMostNewer = 256;
  static constexpr std::size_t kBytesEach = 128;

  std::map<std::uint64_t, std::string> newer_;
  std::map<std::uint64_t, std::string> older_;
};

}  // namespace shoal
