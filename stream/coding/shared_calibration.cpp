#include "stream/coding/shared_calibration.h"

#include <oneapi/tbb/collaborative_call_once.h>

#include <mutex>
#include <optional>
#include <utility>

#include "kernels/random.h"

namespace shoal {
namespace {

constexpr std::uint64_t kLifeInWindows = 2;
constexpr std::size_t kUsualCalibrationBytes = 4096;  // Five families of 99 surrogates.

std::uint64_t hash_of_names(const WindowSummary& window) {
  std::uint64_t hash = 0;
  for (const AnalysedVariable& variable : window.variables)
    hash = Random::mix(hash + stable_hash(variable.name));
  return hash;
}

}  // namespace

struct SharedCalibration::Shared {
  tbb::collaborative_once_flag drawn;
  std::mutex mutex;  // A checkpoint may read the content while an analysis replaces it.
  std::shared_ptr<const Content> content;
};

SharedCalibration::SharedCalibration() : shared_(std::make_shared<Shared>()) {}

SharedCalibration::SharedCalibration(const WindowSummary& window, const Observations& observations)
    : first_(window.first),
      names_(hash_of_names(window)),
      traits_(traits_of(observations.frame)),
      shared_(std::make_shared<Shared>()) {
  set_content(observations);
}

bool SharedCalibration::serves(const WindowSummary& window, const Observations& observations) const {
  return window.first - first_ < kLifeInWindows * window.size() &&
         window.variables.size() == traits_.columns.size() && hash_of_names(window) == names_ &&
         can_share_calibration(traits_, traits_of(observations.frame));
}

Findings SharedCalibration::analyze(const WindowSummary& window, const Observations& observations,
                                    const AnalysisOptions& options, ExecutionContext& context) const {
  std::optional<Findings> own;
  // Threads that wait for it join in its parallel loops.
  tbb::collaborative_call_once(shared_->drawn, [&] {
    const std::shared_ptr<const Content> held = content();
    const auto* source = std::get_if<Observations>(held.get());
    if (source == nullptr) return;
    try {
      own = shoal::analyze(*source, options, context);
    } catch (const SearchTooLarge&) {
      // There is nothing to reuse, but a window with fewer rows may yet fit.
    }
    set_content(own ? own->calibration : Calibration());
  });
  if (window.first == first_) return own ? std::move(*own) : shoal::analyze(observations, options, context);
  const std::shared_ptr<const Content> held = content();
  return shoal::analyze(observations, options, context, &std::get<Calibration>(*held));
}

std::shared_ptr<const SharedCalibration::Content> SharedCalibration::content() const {
  const std::scoped_lock lock(shared_->mutex);
  return shared_->content;
}

void SharedCalibration::set_content(Content content) const {
  const std::scoped_lock lock(shared_->mutex);
  shared_->content = std::make_shared<const Content>(std::move(content));
}

std::size_t SharedCalibration::bytes() const {
  return kUsualCalibrationBytes + traits_.columns.size() * sizeof(FrameTraits::OfColumn);
}

bool SharedCalibration::operator==(const SharedCalibration& other) const {
  return first_ == other.first_ && names_ == other.names_ && traits_ == other.traits_;
}

}  // namespace shoal
