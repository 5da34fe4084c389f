#include "app/page/page_file.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <random>
#include <system_error>

#include "app/page/page.h"
#include "stream/view/json.h"

namespace shoal {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMostLinks = 2000;  // Besides those that hold the clusters together.

// Why the page must not be written to `path`, or nothing.
std::string objection_to(const fs::path& path, const Arguments& arguments) {
  std::error_code ignored;
  const fs::path input = arguments.file == "-" ? "/dev/stdin" : arguments.file;
  if (fs::equivalent(path, input, ignored)) return "is the input";
  if (fs::equivalent(path, "/dev/stdout", ignored)) return "is where the results are printed";
  if (fs::equivalent(path.parent_path(), input, ignored)) return "is in the input folder";
  if (fs::exists(path, ignored)) {
    if (!fs::is_regular_file(path, ignored)) return "is not a regular file";
    // Most likely the arguments are swapped.
    if (!is_any_of(path.extension().string(), {".html", ".htm"}))
      return "exists and is not named .html, so it is not replaced";
    if (access(path.c_str(), W_OK) != 0) return "is write-protected";
  }
  if (access(path.parent_path().c_str(), W_OK) != 0)
    return fmt::format("cannot be written: {}", std::strerror(errno));
  return {};
}

// Returns whether all went well; else errno says why not.
bool write_new_file(const fs::path& path, std::string_view text, const fs::path& like) {
  std::FILE* file = std::fopen(path.c_str(), "wx");
  if (file == nullptr) return false;
  struct stat earlier{};
  const bool written = (stat(like.c_str(), &earlier) != 0 || fchmod(fileno(file), earlier.st_mode) == 0) &&
                       std::fwrite(text.data(), 1, text.size(), file) == text.size() &&
                       std::fflush(file) == 0 && fsync(fileno(file)) == 0;
  return std::fclose(file) == 0 && written;
}

}  // namespace

PageFile::PageFile(const Arguments& arguments) {
  const std::string& given = arguments.html.value();
  if (given.empty() || given == "-") throw SettingsError("--html: name a file to write the page to");
  std::error_code error;
  path_ = fs::weakly_canonical(fs::absolute(given), error);
  const std::string objection =
      error ? "cannot be written: " + error.message() : objection_to(path_, arguments);
  if (!objection.empty()) throw SettingsError(fmt::format("--html: {} {}", in_quotes(given), objection));
}

void PageFile::add(const Report& report, const CodedWindow& window) {
  pins_[report.heading.system] = store_.add(report.heading.system, make_view(report, window, std::nullopt));
}

void PageFile::add(PopulationReport network) {
  std::erase_if(network.links, [&](const PopulationLink& link) { return !network.is_linked(link); });
  if (network.links.size() > kMostLinks) {
    std::erase_if(network.links, [](const PopulationLink& link) { return !link.spanning; });
    network.caveats.emplace_back("Only the shortest links that hold each cluster together are drawn.");
  }
  store_.set_populations(to_json(network));
}

void PageFile::save() const {
  const fs::path draft = path_.parent_path() / fmt::format(".shoal-{:08x}.tmp", std::random_device()());
  if (write_new_file(draft, page_holding(to_json(store_)), path_) &&
      std::rename(draft.c_str(), path_.c_str()) == 0)
    return;
  const int why = errno;
  std::remove(draft.c_str());
  throw std::system_error(why, std::generic_category(), "cannot write " + path_.string());
}

}  // namespace shoal
