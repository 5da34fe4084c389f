#include "app/output_file.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <random>
#include <system_error>

#include "stream/record/text.h"

namespace shoal {
namespace {

namespace fs = std::filesystem;

// Why nothing must be written to `path`, or nothing.
std::string objection_to(const fs::path& path, const Arguments& arguments,
                         const OutputFile::Objection& objection) {
  std::error_code ignored;
  const fs::path input = arguments.file == "-" ? "/dev/stdin" : arguments.file;
  if (fs::equivalent(path, input, ignored)) return "is the input";
  if (fs::equivalent(path, "/dev/stdout", ignored)) return "is where the results are printed";
  if (fs::equivalent(path.parent_path(), input, ignored)) return "is in the input folder";
  if (fs::exists(path, ignored)) {
    if (!fs::is_regular_file(path, ignored)) return "is not a regular file";
    // Most likely the arguments are swapped.
    if (const std::string why = objection(path); !why.empty())
      return "exists and " + why + ", so it is not replaced";
    if (access(path.c_str(), W_OK) != 0) return "is write-protected";
  }
  if (access(path.parent_path().c_str(), W_OK) != 0)
    return fmt::format("cannot be written: {}", std::strerror(errno));
  return {};
}

}  // namespace

OutputFile::OutputFile(std::string_view flag, const std::string& given, const Arguments& arguments,
                       const Objection& objection) {
  if (given.empty() || given == "-") throw SettingsError(fmt::format("{}: name a file to write to", flag));
  std::error_code error;
  path_ = fs::weakly_canonical(fs::absolute(given), error);
  const std::string why =
      error ? "cannot be written: " + error.message() : objection_to(path_, arguments, objection);
  if (!why.empty()) throw SettingsError(fmt::format("{}: {} {}", flag, in_quotes(given), why));
}

OutputFile::~OutputFile() {
  if (!draft_.empty()) std::remove(draft_.c_str());
}

void OutputFile::write(std::string_view text) {
  if (!file_) {
    const fs::path draft = path_.parent_path() / fmt::format(".shoal-{:08x}.tmp", std::random_device()());
    file_.reset(std::fopen(draft.c_str(), "wx"));
    if (!file_) fail();
    draft_ = draft;
    struct stat earlier{};
    if (stat(path_.c_str(), &earlier) == 0 && fchmod(fileno(file_.get()), earlier.st_mode) != 0) fail();
  }
  if (std::fwrite(text.data(), 1, text.size(), file_.get()) != text.size()) fail();
}

void OutputFile::save() {
  if (std::fflush(file_.get()) != 0 || fsync(fileno(file_.get())) != 0 || std::fclose(file_.release()) != 0 ||
      std::rename(draft_.c_str(), path_.c_str()) != 0)
    fail();
  draft_.clear();
}

void OutputFile::fail() const {
  throw std::system_error(errno, std::generic_category(), "cannot write " + path_.string());
}

}  // namespace shoal
