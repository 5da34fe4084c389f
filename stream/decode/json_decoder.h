#pragma once

#include <cstddef>
#include <memory>
#include <string_view>

#include "stream/snapshot.h"

namespace shoal {

// Decodes flat JSON objects, one after another, reusing its buffers.
class JsonDecoder {
 public:
  explicit JsonDecoder(std::size_t max_bytes);
  ~JsonDecoder();

  Outcome decode(std::string_view message, Snapshot& snapshot);

 private:
  struct Parser;
  std::unique_ptr<Parser> parser_;
  std::size_t max_bytes_;
};

}  // namespace shoal
