// Apart, because the library is slow to compile.

#include <simdjson.h>

#include "stream/record/text.h"

namespace shoal {

bool is_utf8(std::string_view text) { return simdjson::validate_utf8(text.data(), text.size()); }

}  // namespace shoal
