#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "stream/record/record.h"

namespace shoal::watch {

// Gives each field name a slot, the same whatever the order of the fields.
class Roster {
 public:
  // Twice the widest system, so that all of its signals can be renamed. Further names get no slot.
  static constexpr std::size_t kMostSlots = 8192;

  // The field in each slot, or null. Valid for as long as the snapshot is, and until the next call.
  std::span<const Field* const> arrange(const Snapshot& snapshot, bool admit_new_names);
  void release(std::size_t slot);

  const std::string& name(std::size_t slot) const { return names_[slot]; }
  const Field* field(std::size_t slot) const { return fields_[slot]; }  // As last arranged.
  std::optional<std::size_t> find(std::string_view name) const;
  std::size_t bytes() const;

  bool operator==(const Roster& other) const { return names_ == other.names_ && free_ == other.free_; }
  template <class Archive>
  void serialize(Archive& archive) {
    archive(names_, slots_, free_, name_bytes_);
    last_slots_.clear();
  }

 private:
  void admit(std::vector<const Field*>& newcomers);

  std::vector<std::string> names_;
  std::map<std::string, std::uint32_t, std::less<>> slots_;
  std::vector<std::uint32_t> free_;
  std::uint64_t name_bytes_ = 0;

  // Scratch.
  std::vector<std::uint32_t> last_slots_;  // Of each field in the last snapshot: nearly always right again.
  std::vector<const Field*> fields_;
};

}  // namespace shoal::watch
