#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>

#include "stream/decode/file_reader.h"
#include "stream/file/file_pipeline.h"
#include "stream/pipeline/system_stream.h"

namespace shoal {

struct SystemWindow {
  std::string system;
  CodedWindow window;
};

// The windows of every system in a file, as each is completed. Throws InputError.
class WindowSource {
 public:
  WindowSource(const FileRun& run, const Settings& settings);

  std::optional<SystemWindow> next();

 private:
  struct System {
    SystemStream stream;
    std::uint64_t records = 0;
    std::size_t bytes = 0;  // As last counted.
    std::optional<Time> last_time;
    std::optional<int> backward_steps = 0;  // Until one goes forward.
  };
  using Systems = std::map<std::string, System, std::less<>>;

  Systems::iterator find_system(std::string_view name);
  void take(const Record& record);
  void check_direction(System& system, Time time) const;
  void check_memory(System& system);
  void finish_next_system();
  void queue_windows(const std::string& system);
  void warn_of_unused_names(const Record& first) const;

  const FileRun& run_;
  Settings settings_;
  FileReader reader_;
  Systems systems_;
  std::size_t bytes_ = 0;
  std::uint64_t rejected_ = 0;
  std::vector<CodedWindow> fresh_;
  std::deque<SystemWindow> ready_;
  bool ended_ = false;
};

}  // namespace shoal
