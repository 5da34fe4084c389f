#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>

#include "config/settings.h"
#include "stream/record/record.h"

namespace shoal {

using Warn = std::function<void(const std::string& warning)>;

// Takes one system's share of a file.
class SystemReader {
 public:
  virtual ~SystemReader() = default;

  virtual Status add(const Record& record) = 0;
  virtual Status finish() = 0;
  virtual std::size_t bytes() const = 0;
};

using OpenSystem = std::function<std::unique_ptr<SystemReader>(const Record& first)>;

// Hands each record to its system's reader, and at the end finishes them in the order of their names. "-" is
// standard input. Throws InputError.
void read_systems(const std::string& path, const Settings& settings, const Warn& warn,
                  const OpenSystem& open);

}  // namespace shoal
