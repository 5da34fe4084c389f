#include "estimators/significance/familywise_test.h"

#include <algorithm>
#include <utility>

namespace shoal {
namespace {

// Not even a lone test is significant below this.
constexpr double kLeastScore = 1.25;
// Enough that merges seldom take them all. If they do, the cutoff stands in, which errs towards silence.
constexpr std::size_t kMostOfSurrogate = 24;

bool is_retired(const Peak& peak) { return peak.members.empty(); }

double p_value(const std::vector<double>& max_statistics, double z) {
  const auto reaching = max_statistics.end() - std::ranges::lower_bound(max_statistics, z);
  return static_cast<double>(1 + reaching) / static_cast<double>(1 + max_statistics.size());
}

}  // namespace

FamilywiseTest::FamilywiseTest(std::size_t copies, std::size_t most_of_data)
    : most_of_data_(most_of_data), test_(copies), cutoffs_(copies, kLeastScore) {}

void FamilywiseTest::start_from(const NullDistribution& bar, double alpha) {
  std::ranges::copy(bar.max_statistics, cutoffs_.begin() + 1);
  for (const double ceiling : bar.max_statistics) {
    if (p_value(bar.max_statistics, ceiling) > alpha) cutoffs_.front() = ceiling;
  }
}

void FamilywiseTest::add(std::size_t copy, double z, Members members) {
  test_[copy].push_back({z, std::move(members), {}});
}

void FamilywiseTest::raise_cutoffs() {
  for (std::size_t copy = 0; copy < test_.size(); ++copy) {
    std::vector<Peak>& peaks = test_[copy];
    const std::size_t room = copy == 0 ? most_of_data_ : kMostOfSurrogate;
    if (peaks.size() / 2 < room) continue;
    const auto end = peaks.begin() + static_cast<std::ptrdiff_t>(room);
    std::ranges::nth_element(peaks, end, [](const Peak& a, const Peak& b) {
      return a.z != b.z ? a.z > b.z : a.members < b.members;
    });
    cutoffs_[copy] = std::max(cutoffs_[copy], end->z);
    peaks.erase(end, peaks.end());
  }
  // A score that every surrogate reaches is of no use to the data.
  cutoffs_[0] = std::max(cutoffs_[0], *std::min_element(cutoffs_.begin() + 1, cutoffs_.end()));
}

void FamilywiseTest::retire(const Members& members) {
  for (std::vector<Peak>& peaks : test_) {
    for (Peak& peak : peaks) {
      if (std::ranges::find_first_of(peak.members, members) != peak.members.end()) peak.members.clear();
    }
  }
  std::erase_if(test_.front(), is_retired);
}

void FamilywiseTest::forget_retired() {
  for (std::vector<Peak>& peaks : test_) std::erase_if(peaks, is_retired);
}

std::vector<double> FamilywiseTest::max_statistics() const {
  std::vector<double> max_statistics(cutoffs_.begin() + 1, cutoffs_.end());
  for (std::size_t copy = 1; copy < test_.size(); ++copy) {
    for (const Peak& peak : test_[copy])
      max_statistics[copy - 1] = std::max(max_statistics[copy - 1], peak.z);
  }
  std::ranges::sort(max_statistics);
  return max_statistics;
}

std::vector<FamilywiseTest::Significant> FamilywiseTest::significant(double alpha) {
  const std::vector<double> null = max_statistics();
  std::vector<Significant> found;
  for (Peak& peak : test_.front()) {
    if (const double p = p_value(null, peak.z); p <= alpha) found.push_back({&peak, p});
  }
  return found;
}

bool FamilywiseTest::may_have_lost(double alpha) const {
  return p_value(max_statistics(), cutoffs_.front()) <= alpha;
}

}  // namespace shoal
