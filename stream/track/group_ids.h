#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "stream/report/report.h"

namespace shoal {

// Gives a group the id that it had in earlier windows, through small changes of members and short absences.
// An id is never given to another group.
class GroupIds {
 public:
  // One for each of the report's groups.
  std::vector<std::string> assign(const Report& report);

  bool operator==(const GroupIds&) const = default;
  template <class Archive>
  void serialize(Archive& archive) {
    archive(known_, issued_);
  }

 private:
  struct Known {
    std::uint64_t number = 0;
    std::vector<std::uint64_t> members;  // Hashes of their names, ascending.
    bool is_module = false;

    bool operator==(const Known&) const = default;
    template <class Archive>
    void serialize(Archive& archive) {
      archive(number, members, is_module);
    }
  };

  std::vector<Known> known_;  // The most recently seen first.
  std::uint64_t issued_ = 0;
};

}  // namespace shoal
