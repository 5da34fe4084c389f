#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "stream/coding/system_model.h"
#include "stream/pipeline/system_stream.h"

namespace shoal {

struct MonitorOptions {
  StreamOptions stream{};
  ModelOptions model{};
};

// What some records have brought about.
struct MonitorOutput {
  std::vector<CodedWindow> windows;
};

// All that is done for one system as its records arrive, as a plain value: a copy that is fed the same
// records, under the same options, gives the same output.
class Monitor {
 public:
  // A refused record changes nothing.
  Status add(const Record& record, const MonitorOptions& options, MonitorOutput& output);
  // At the end of a file.
  Status finish(const MonitorOptions& options, MonitorOutput& output);

  const SystemModel& model() const { return model_; }
  std::uint64_t snapshots() const { return stream_.snapshots(); }
  std::size_t held() const { return stream_.held(); }
  std::size_t bytes() const { return stream_.bytes() + model_.bytes(); }

  bool operator==(const Monitor&) const = default;
  template <class Archive>
  void serialize(Archive& archive) {
    archive(stream_, model_);
  }

 private:
  friend struct Format1;

  SystemStream::Sink sink_into(MonitorOutput& output, const MonitorOptions& options);

  SystemStream stream_;
  SystemModel model_;
};

}  // namespace shoal
