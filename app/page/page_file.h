#pragma once

#include <map>
#include <string>

#include "app/output_file.h"
#include "stream/populations/population_report.h"
#include "stream/view/page_store.h"

namespace shoal {

// The file that --html names. Nothing is written before save(), and then all of it or none.
class PageFile {
 public:
  // Throws SettingsError, before any work is done, if writing there would destroy data or cannot succeed.
  explicit PageFile(const Arguments& arguments);

  void add(const Report& report, const CodedWindow& window);
  void add(PopulationReport network);
  void save();

 private:
  static constexpr std::size_t kMostBytes = std::size_t{16} << 20U;

  OutputFile file_;
  PageStore store_{kMostBytes};
  std::map<std::string, PageStore::Pin> pins_;
};

}  // namespace shoal
