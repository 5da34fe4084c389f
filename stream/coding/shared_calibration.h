#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "config/settings.h"
#include "estimators/analysis/analysis.h"

namespace shoal {

struct CodedWindow;

// A recent window, whose calibration the windows after it borrow. The window is kept, not its calibration, so
// a report stays a function of what was cut, whatever is skipped, restarted or run side by side.
class SharedCalibration {
 public:
  // Keeps the anchor if it still serves this window. Otherwise the window replaces it, if any later one
  // could gain by that.
  static void move_on(std::optional<SharedCalibration>& anchor, const CodedWindow& window,
                      const Settings& settings);

  // Of this window or a later one that it serves. Copies share the calibration, which is made once.
  Findings analyze(const CodedWindow& window, const AnalysisOptions& options,
                   ExecutionContext& context) const;

  [[nodiscard]] std::uint64_t first() const { return first_; }
  [[nodiscard]] std::size_t bytes() const;

  bool operator==(const SharedCalibration& other) const;
  template <class Archive>
  void serialize(Archive& archive) {
    archive(first_, names_, columns_, breaks_);
  }

 private:
  struct Memo;
  static std::shared_ptr<Memo> make_memo();

  [[nodiscard]] bool serves(const CodedWindow& window) const;
  [[nodiscard]] Observations observations() const;

  std::uint64_t first_ = 0;
  std::uint64_t names_ = 0;  // A hash of them.
  std::vector<std::vector<std::uint8_t>> columns_;
  std::vector<Row> breaks_;
  std::shared_ptr<Memo> memo_ = make_memo();
};

}  // namespace shoal
