#pragma once

#include <cstdio>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "app/commands.h"

namespace shoal {

// A file that a flag names. It appears whole at save(), or not at all.
class OutputFile {
 public:
  // Says why a file that exists is none of this kind, so that replacing it might destroy data; or nothing.
  using Objection = std::function<std::string(const std::filesystem::path& existing)>;

  // Throws SettingsError, before any work is done, if writing there would destroy data or cannot succeed.
  OutputFile(std::string_view flag, const std::string& given, const Arguments& arguments,
             const Objection& objection);
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  void write(std::string_view text);
  void save();

 private:
  [[noreturn]] void fail() const;

  std::filesystem::path path_;
  std::filesystem::path draft_;  // Beside it, from the first write until it is saved.
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, std::fclose};
};

}  // namespace shoal
