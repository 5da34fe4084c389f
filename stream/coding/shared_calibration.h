#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <variant>

#include "estimators/analysis/analysis.h"
#include "stream/coding/window_summary.h"

namespace shoal {

// The null distributions of one window, which the windows after it reuse while they are like it. Which
// windows those are is decided as they are cut, so a report does not depend on what is skipped, restarted or
// run side by side. Copies share the distributions, which the first analysis that needs them draws.
class SharedCalibration {
 public:
  // The distributions or, until they are drawn, the rows to draw them from. Both give the same reports.
  using Content = std::variant<Observations, Calibration>;

  SharedCalibration();
  SharedCalibration(const WindowSummary& window, const Observations& observations);

  [[nodiscard]] bool serves(const WindowSummary& window, const Observations& observations) const;
  // Of its own window, or of a later one that it serves. Any thread may call it.
  Findings analyze(const WindowSummary& window, const Observations& observations,
                   const AnalysisOptions& options, ExecutionContext& context) const;

  [[nodiscard]] std::uint64_t first() const { return first_; }
  [[nodiscard]] std::size_t bytes() const;

  bool operator==(const SharedCalibration& other) const;
  template <class Archive>
  void save(Archive& archive) const {
    archive(first_, names_, traits_, *content());
  }
  template <class Archive>
  void load(Archive& archive) {
    Content stored;
    archive(first_, names_, traits_, stored);
    set_content(std::move(stored));
  }

 private:
  friend struct Format1;
  struct Shared;

  [[nodiscard]] std::shared_ptr<const Content> content() const;
  void set_content(Content content) const;

  std::uint64_t first_ = 0;
  std::uint64_t names_ = 0;  // A hash of them.
  FrameTraits traits_;
  std::shared_ptr<Shared> shared_;
};

}  // namespace shoal
