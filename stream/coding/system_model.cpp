#include "stream/coding/system_model.h"

#include <algorithm>
#include <utility>

namespace shoal {
namespace {

constexpr Symbol kMostSymbolsForReuse = 256;
constexpr std::size_t kEncoderBytes = 256;  // With its name, and a few edges or states.

bool can_calibrate_others(const Frame& frame) {
  return frame.size() > 1 &&
         std::ranges::max_element(frame, {}, &Column::alphabet)->alphabet <= kMostSymbolsForReuse;
}

}  // namespace

CodedWindow SystemModel::learn(Window window, const ModelOptions& options) {
  CodedWindow coded = code_window(std::move(window), encoders_, options.coding);
  find_named_groups(options.known, coded);
  if (!options.reuse_calibration || !can_calibrate_others(coded.observations.frame)) {
    calibration_.reset();
  } else if (!calibration_ || !calibration_->serves(coded.summary, coded.observations)) {
    calibration_.emplace(coded.summary, coded.observations);
  }
  coded.calibration = calibration_;
  return coded;
}

Symbols SystemModel::encode(std::span<const Snapshot> recent) const {
  Symbols symbols;
  for (const Field& field : recent.back()) {
    Signal signal{.earlier = Value()};
    for (const Snapshot& snapshot : recent) {
      const auto found = std::ranges::find(snapshot, field.name, &Field::name);
      signal.values.push_back(found == snapshot.end() ? Value() : found->value);
    }
    const auto encoder = encoders_.find(field.name);
    symbols.push_back(encoder == encoders_.end() ? kAbsent : encoder->second.encode(signal, {}).back());
  }
  return symbols;
}

std::size_t SystemModel::bytes() const {
  return encoders_.size() * kEncoderBytes + (calibration_ ? calibration_->bytes() : 0);
}

}  // namespace shoal
