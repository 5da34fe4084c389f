#pragma once

#include <string>
#include <string_view>

#include "stream/snapshot.h"

namespace shoal {

// One record as bytes, for the topic through which records are re-keyed. It keeps all that decides a
// result, which leaves out Field::text.
std::string encode_record(const Record& record);

// The record's names point into `bytes`.
Outcome decode_record(std::string_view bytes, Record& record);

}  // namespace shoal
