#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "stream/record/record.h"

namespace shoal {

// One record as bytes, for the topic through which records are re-keyed. It keeps all that decides a
// result, which leaves out Field::text.
std::string encode_record(const Record& record);

// The record's names point into `bytes`.
Status decode_record(std::string_view bytes, Record& record);

// One system's records, each a counted text. One that has the names of the last gives only its time and
// values.
class RecordLog {
 public:
  void append(const Record& record);

  std::size_t size() const { return bytes_.size(); }
  std::string take() { return std::exchange(*this, {}).bytes_; }

 private:
  std::string bytes_;
  std::vector<std::string> names_;  // Of the last record.
};

// An entry of such a log. `record` still holds the one before.
Status decode_logged(std::string_view entry, Record& record);

}  // namespace shoal
