#include "stream/track/link_meter.h"

#include <algorithm>
#include <numeric>

#include "estimators/flow/transfer_entropy.h"
#include "estimators/groups/group_state.h"

namespace shoal {
namespace {

// Few, so that an estimate's error stays small beside a change.
constexpr std::size_t kStatesInTies = 16;
constexpr std::size_t kStatesInFlows = 6;
constexpr std::size_t kFewestRows = 30;

}  // namespace

Names Link::variables() const { return std::accumulate(parts.begin(), parts.end(), Names{}, united); }

LinkMeter::LinkMeter(const ReferenceWindow& window, const FlowOptions& flow) : window_(window), flow_(flow) {
  for (Variable place = 0; place < frame_.size(); ++place) places_[window.signals[place].name] = place;
}

const Encoder* LinkMeter::encoder(std::string_view name) const {
  const auto place = places_.find(name);
  return place == places_.end() ? nullptr : &window_.signals[place->second].encoder;
}

Column LinkMeter::state(const Names& names, std::size_t most_states) {
  Members members;
  for (const std::string& name : names) members.push_back(places_.at(name));
  if (members.size() == 1) return coarse_state(frame_, members, frame_[members.front()], most_states);
  if (!loaded_) loaded_ = backend_->load(frame_, {});
  Subsets joint;
  joint.add(members);
  return coarse_state(frame_, members, loaded_->tables(joint).front().cells, most_states);
}

std::optional<JackknifeEstimate> LinkMeter::strength(const Link& link) {
  const Names all = link.variables();
  const auto present = [&](const std::string& name) {
    return places_.contains(name) && !window_.is_patchy(places_.at(name));
  };
  if (window_.rows() < kFewestRows || !std::ranges::all_of(all, present)) return std::nullopt;
  if (link.delay > 0) return flow(link);
  std::optional<JackknifeEstimate> weakest;
  for (const Names& part : std::span(link.parts).subspan(link.parts.size() == 2 ? 1 : 0)) {
    const JackknifeEstimate tie =
        jackknife_mutual_information(state(part, kStatesInTies), state(without(all, part), kStatesInTies));
    if (!weakest || tie.bits < weakest->bits) weakest = tie;
  }
  return weakest;
}

std::optional<JackknifeEstimate> LinkMeter::flow(const Link& link) {
  return jackknife_transfer_entropy(state(link.parts.front(), kStatesInFlows),
                                    state(link.parts.back(), kStatesInFlows), window_.observations.breaks,
                                    flow_);
}

}  // namespace shoal
