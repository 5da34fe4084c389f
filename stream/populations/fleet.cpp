#include "stream/populations/fleet.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <set>
#include <utility>

#include "estimators/information/network_options.h"
#include "stream/coding/policies.h"

namespace shoal {
namespace {

constexpr double kUsualDistances = 3;     // The default threshold, in median distances to the nearest,
constexpr double kLeastThreshold = 0.01;  // but no less than this.
constexpr std::size_t kMostDifferences = 3;
constexpr std::size_t kMostLinks = 2016;  // All those among 64 systems.

std::vector<Value> quantiles(std::vector<Value> values) {
  std::erase(values, Value());
  if (values.empty()) return {};
  std::ranges::sort(values, {}, &Value::sort_key);
  std::vector<Value> points(kProfilePoints);
  for (std::size_t i = 0; i < kProfilePoints; ++i)
    points[i] = values[(2 * i + 1) * values.size() / (2 * kProfilePoints)];
  return points;
}

// One signal, in every system that has it.
struct Pooled {
  Members systems;
  std::vector<const SignalProfile*> profiles;
};

bool is_steady(const SignalProfile* profile) { return profile->levels.front() == profile->levels.back(); }

// Text that names each machine, such as its host, says nothing of behaviour.
bool is_label(const Pooled& pooled) {
  std::set<std::uint64_t> labels;
  for (const SignalProfile* profile : pooled.profiles) {
    if (!is_steady(profile) || !profile->levels.front().is_text()) return false;
    labels.insert(profile->levels.front().sort_key());
  }
  return labels.size() == pooled.profiles.size();
}

// kProfilePoints symbols for each system; none if the signal is of no use.
std::vector<Symbol> code_together(const Pooled& pooled) {
  if (is_label(pooled)) return {};
  // Counters differ by when they started, so their rates are compared.
  const bool counter =
      !std::ranges::all_of(pooled.profiles, is_steady) &&
      std::ranges::none_of(pooled.profiles, [](const auto* one) { return one->changes.empty(); });
  Signal signal;
  for (const SignalProfile* profile : pooled.profiles) {
    const std::vector<Value>& points = counter ? profile->changes : profile->levels;
    signal.values.insert(signal.values.end(), points.begin(), points.end());
  }
  return code_across_fleet(std::move(signal));
}

using Bags = std::map<Variable, std::map<Symbol, std::uint64_t>>;  // Of one signal, by system.

Outlier describe(Variable system, Variable nearest, const std::vector<std::string>& names,
                 const std::vector<Bags>& signals) {
  Outlier outlier{system, {}};
  for (std::size_t signal = 0; signal < signals.size(); ++signal) {
    std::vector<RecordTally> tallies;
    for (const Variable one : {system, nearest}) {
      const auto bag = signals[signal].find(one);
      if (bag == signals[signal].end()) continue;
      for (const auto& [symbol, count] : bag->second)
        tallies.push_back({symbol, one == system ? 0U : 1U, count});
    }
    if (tallies.empty()) continue;
    const std::vector<PopulationLink> links = link_populations(2, std::move(tallies), ignore_progress);
    outlier.differences.push_back({names[signal], links.empty() ? 1 : links.front().distance});
  }
  std::ranges::stable_sort(outlier.differences, std::greater{}, &Outlier::Difference::distance);
  outlier.differences.resize(std::min(outlier.differences.size(), kMostDifferences));
  return outlier;
}

double usual_threshold(const std::vector<Population>& systems) {
  std::vector<double> distances;
  for (const Population& system : systems) distances.push_back(system.nearest_distance);
  std::ranges::sort(distances);
  const double median = distances.empty() ? 0 : distances[(distances.size() - 1) / 2];
  return std::clamp(kUsualDistances * median, kLeastThreshold, 1.0);
}

}  // namespace

Profile make_profile(std::string system, const Window& window, const std::vector<std::string>& ignored) {
  Profile profile{std::move(system), window.span()};
  for (const Signal& signal : window.signals) {
    if (std::ranges::count(ignored, signal.name) > 0) continue;
    SignalProfile one{.levels = quantiles(signal.values), .changes = {}};
    if (one.levels.empty()) continue;
    std::vector<Value> changes;
    for (const double change : changes_of(signal, window.breaks, 1)) changes.push_back(Value::number(change));
    // The lowest point passes over a rare reset.
    one.changes = quantiles(std::move(changes));
    if (!one.changes.empty() && one.changes.front().as_number() < 0) one.changes.clear();
    profile.signals.emplace(signal.name, std::move(one));
  }
  return profile;
}

bool Fleet::update(Profile profile) {
  if (profiles_.size() == kMaxPopulations && !profiles_.contains(profile.system)) return false;
  Profile& held = profiles_[profile.system];
  held = std::move(profile);
  return true;
}

FleetView Fleet::view(std::optional<double> threshold, const Progress& progress) const {
  FleetView view;
  Census census;
  std::map<std::string, Pooled> pools;
  for (const auto& [system, profile] : profiles_) {
    for (const auto& [name, signal] : profile.signals) {
      pools[name].systems.push_back(static_cast<Variable>(census.names.size()));
      pools[name].profiles.push_back(&signal);
    }
    census.names.push_back(system);
    census.sizes.push_back(profile.window.size());
    view.windows.push_back(profile.window);
  }
  std::vector<Bags> signals;
  for (const auto& [name, pooled] : pools) {
    const std::vector<Symbol> symbols = code_together(pooled);
    if (symbols.empty()) continue;
    Bags& bags = signals.emplace_back();
    census.attributes.push_back(name);
    for (std::size_t i = 0; i < symbols.size(); ++i) ++bags[pooled.systems[i / kProfilePoints]][symbols[i]];
    for (const auto& [system, bag] : bags) {
      for (const auto& [symbol, count] : bag)
        census.tallies.push_back({signals.size() << 32U | symbol, system, count});
    }
  }
  // If nothing varies in the whole fleet, all are alike.
  for (Variable system = 0; signals.empty() && system < census.names.size(); ++system)
    census.tallies.push_back({0, system, 1});

  PopulationReport& network = view.network = compare_populations(std::move(census), threshold, progress);
  if (!threshold) network.cut_at(usual_threshold(network.populations));
  for (const Members& cluster : network.clusters) {
    if (cluster.size() > 1 || network.clusters.front().size() == 1) continue;
    const Variable like =
        network.populations[cluster.front()].nearest.value_or(network.clusters.front().front());
    view.apart.push_back(describe(cluster.front(), like, network.attributes, signals));
  }
  if (network.links.size() > kMostLinks) {
    std::erase_if(network.links, [](const PopulationLink& link) { return !link.spanning; });
    network.caveats.emplace_back(
        "Only the links of the shortest spanning tree are listed; they give the same clusters.");
  }
  return view;
}

}  // namespace shoal
