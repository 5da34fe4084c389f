#include "stream/track/group_ids.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "stream/record/text.h"

namespace shoal {
namespace {

constexpr std::size_t kLeastRemembered = 32;  // Absent groups.

// The members in common, as a share of those in either.
double likeness(const std::vector<std::uint64_t>& a, const std::vector<std::uint64_t>& b) {
  if (a.size() >= 2 * b.size() || b.size() >= 2 * a.size()) return 0;
  const auto shared = static_cast<double>(
      std::ranges::count_if(a, [&](std::uint64_t member) { return std::ranges::binary_search(b, member); }));
  return shared / (static_cast<double>(a.size() + b.size()) - shared);
}

}  // namespace

std::vector<std::string> GroupIds::assign(const Report& report) {
  std::vector<Known> present;
  for (const Group& group : report.findings.groups) {
    Known& known = present.emplace_back(Known{0, {}, report.is_module(group.subset.variables)});
    for (const std::string& name : report.heading.names(group.subset.variables))
      known.members.push_back(stable_hash(name));
    std::ranges::sort(known.members);
  }

  // Modules are matched first: one that gains a member keeps its id, though its former self lives on
  // as a part.
  std::vector<std::tuple<bool, double, std::size_t, std::size_t>> matches;
  for (std::size_t now = 0; now < present.size(); ++now) {
    for (std::size_t then = 0; then < known_.size(); ++then) {
      const double like = likeness(present[now].members, known_[then].members);
      if (like > 0.5)
        matches.emplace_back(!(present[now].is_module && known_[then].is_module), -like, then, now);
    }
  }
  std::ranges::sort(matches);
  for (const auto& [nested, unlike, then, now] : matches) {
    if (present[now].number == 0) present[now].number = std::exchange(known_[then].number, 0);
  }

  std::vector<std::string> ids;
  for (Known& known : present) {
    if (known.number == 0) known.number = ++issued_;
    ids.push_back(fmt::format("g{}", known.number));
  }
  // Parts come and go with the order of merging, and must not crowd out the absent modules.
  std::erase_if(known_, [](const Known& known) { return known.number == 0; });
  std::ranges::stable_partition(known_, &Known::is_module);
  known_.resize(std::min(known_.size(), kLeastRemembered + present.size()));
  known_.insert(known_.begin(), present.begin(), present.end());
  return ids;
}

}  // namespace shoal
