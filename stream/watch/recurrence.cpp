#include "stream/watch/recurrence.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace shoal::watch {
namespace {

constexpr std::size_t kOnsetsKept = 8;
constexpr std::uint64_t kLongRows = 200;
constexpr std::size_t kMostSignals = 256;
constexpr double kHalfLife = 16384;    // Rows.
constexpr double kPunctuality = 0.01;  // Of the period.

double faded(double count, std::uint64_t from, std::uint64_t to) {
  return count * std::exp2(-std::abs(static_cast<double>(to) - static_cast<double>(from)) / kHalfLife);
}

}  // namespace

void Recurrence::record(const Names& variables, std::uint64_t began, std::uint64_t rows) {
  for (const std::string& variable : variables) {
    Past& past = pasts_[variable];
    if (!past.onsets.empty()) past.long_ones = faded(past.long_ones, past.onsets.back(), began);
    if (rows >= kLongRows) ++past.long_ones;
    if (past.onsets.size() == kOnsetsKept) past.onsets.erase(past.onsets.begin());
    past.onsets.push_back(began);
    if (pasts_.size() > kMostSignals)
      pasts_.erase(
          std::ranges::min_element(pasts_, {}, [](const auto& entry) { return entry.second.onsets.back(); }));
  }
}

bool Recurrence::is_habit(const std::string& variable, std::uint64_t began, std::uint64_t rows) const {
  const auto found = pasts_.find(variable);
  if (found == pasts_.end()) return false;
  const Past& past = found->second;
  // Over 2 means three, none of them long ago.
  if (rows >= kLongRows && faded(past.long_ones, past.onsets.back(), began) > 2) return true;

  const auto rows_since = [&](std::uint64_t onset) {
    return static_cast<double>(began) - static_cast<double>(onset);
  };
  return std::ranges::any_of(past.onsets, [&](std::uint64_t last) {
    const double period = rows_since(last);
    const auto came = [&](double periods_ago) {
      return std::ranges::any_of(past.onsets, [&](std::uint64_t onset) {
        return std::abs(rows_since(onset) - periods_ago * period) <= 1 + kPunctuality * period;
      });
    };
    return came(2) && came(3);
  });
}

bool Recurrence::mark_announced(const Names& variables) {
  bool is_news = true;
  for (const std::string& variable : variables) {
    const auto found = pasts_.find(variable);
    if (found != pasts_.end() && std::exchange(found->second.is_announced, true)) is_news = false;
  }
  return is_news;
}

std::size_t Recurrence::bytes() const {
  constexpr std::size_t kBytesOfEntry = 100;  // A name, and a node of the map.
  return pasts_.size() * (kBytesOfEntry + sizeof(Past) + kOnsetsKept * sizeof(std::uint64_t));
}

}  // namespace shoal::watch
