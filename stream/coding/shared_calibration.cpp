#include "stream/coding/shared_calibration.h"

#include <oneapi/tbb/collaborative_call_once.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "kernels/random.h"
#include "stream/coding/coded_window.h"
#include "stream/record/text.h"

namespace shoal {
namespace {

constexpr std::uint64_t kLifeInWindows = 2;
constexpr std::size_t kFewestHopsInWindow = 3;  // With fewer, an anchor does not repay its memory.

std::uint64_t hash_of_names(const WindowSummary& window) {
  std::uint64_t hash = 0;
  for (const AnalysedVariable& variable : window.variables)
    hash = Random::mix(hash + stable_hash(variable.name));
  return hash;
}

bool can_anchor(const Frame& frame, const Settings& settings) {
  const AnalysisOptions& analysis = settings.analysis;
  return analysis.structure.reuse && analysis.structure.stop == Stop::calibrated && analysis.ordered &&
         kFewestHopsInWindow * settings.window.hop_or_default() <= settings.window.size.value_or(0) &&
         frame.size() > 1 &&
         std::ranges::max_element(frame, {}, &Column::alphabet)->alphabet <= UINT8_MAX + 1;
}

}  // namespace

struct SharedCalibration::Memo {
  tbb::collaborative_once_flag made;
  Calibration calibration;
};

std::shared_ptr<SharedCalibration::Memo> SharedCalibration::make_memo() { return std::make_shared<Memo>(); }

void SharedCalibration::move_on(std::optional<SharedCalibration>& anchor, const CodedWindow& window,
                                const Settings& settings) {
  const Frame& frame = window.observations.frame;
  if (!can_anchor(frame, settings)) return anchor.reset();
  if (anchor && anchor->serves(window)) return;
  SharedCalibration& fresh = anchor.emplace();
  fresh.first_ = window.summary.first;
  fresh.names_ = hash_of_names(window.summary);
  for (const Column& column : frame)
    fresh.columns_.emplace_back(column.symbols.begin(), column.symbols.end());
  fresh.breaks_ = window.observations.breaks;
}

bool SharedCalibration::serves(const CodedWindow& window) const {
  const WindowSummary& summary = window.summary;
  return summary.first - first_ < kLifeInWindows * summary.size() &&
         summary.variables.size() == columns_.size() && hash_of_names(summary) == names_ &&
         can_share_calibration(observations().frame, window.observations.frame);
}

Observations SharedCalibration::observations() const {
  Observations window;
  for (const std::vector<std::uint8_t>& symbols : columns_)
    window.frame.push_back(make_column({symbols.begin(), symbols.end()}));
  window.breaks = breaks_;
  return window;
}

Findings SharedCalibration::analyze(const CodedWindow& window, const AnalysisOptions& options,
                                    ExecutionContext& context) const {
  const bool is_own = window.summary.first == first_;
  std::optional<Findings> own;
  // Threads that wait for it join in its parallel loops.
  tbb::collaborative_call_once(memo_->made, [&] {
    try {
      own = shoal::analyze(is_own ? window.observations : observations(), options, context);
      memo_->calibration = own->calibration;
    } catch (const SearchTooLarge&) {
      // There is nothing to borrow, but a window with fewer rows may yet fit.
    }
  });
  if (is_own && own) return std::move(*own);
  return shoal::analyze(window.observations, options, context, is_own ? nullptr : &memo_->calibration);
}

std::size_t SharedCalibration::bytes() const {
  return columns_.size() * (sizeof(columns_.front()) + columns_.front().size()) +
         breaks_.size() * sizeof(Row);
}

bool SharedCalibration::operator==(const SharedCalibration& other) const {
  return std::tie(first_, names_, columns_, breaks_) ==
         std::tie(other.first_, other.names_, other.columns_, other.breaks_);
}

}  // namespace shoal
