#include "estimators/modules/counted_ties.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "estimators/information/combinations.h"
#include "estimators/ranks/series.h"

namespace shoal {
namespace {

// Integration in bits, less Miller and Madow's bias.
double corrected_bits(const Information& information, std::size_t rows) {
  const double bias = information.freedom / (2 * std::numbers::ln2 * static_cast<double>(rows));
  return std::max(0.0, to_bits(information.integration, rows) - bias);
}

Matrix bits_of_pairs(System& system) {
  Subsets pairs;
  for_each_combination({}, system.places(), 2, [&](std::span<const Variable> pair) { pairs.add(pair); });
  const std::vector<Information> measured = system.measure(pairs, System::Rest::left_out);
  Matrix bits(system.places().size(), Series(system.places().size()));
  for (std::size_t i = 0; i < pairs.size(); ++i)
    bits[pairs[i][0]][pairs[i][1]] = corrected_bits(measured[i], system.rows());
  return bits;
}

}  // namespace

std::vector<CountedTie> irreducible_ties(System& system, std::vector<Candidate> accepted,
                                         const SharedSteps& steps) {
  if (accepted.empty()) return {};
  const Matrix of_pairs = bits_of_pairs(system);
  std::ranges::stable_sort(accepted, {}, [](const Candidate& candidate) { return candidate.places.size(); });
  std::vector<CountedTie> ties;
  std::vector<Members> beyond_pairs;
  for (const Candidate& candidate : accepted) {
    const Members& members = candidate.places;
    const double bits = corrected_bits(candidate.information, system.rows());
    double pairwise = 0;
    for (std::size_t b = 0; b < members.size(); ++b) {
      for (std::size_t a = 0; a < b; ++a) pairwise += of_pairs[members[a]][members[b]];
    }
    if (members.size() > 2 && 2 * pairwise >= bits) continue;
    const auto is_inside = [&](const Members& smaller) { return std::ranges::includes(members, smaller); };
    if ((members.size() > 3 && std::ranges::any_of(beyond_pairs, is_inside)) || steps.explain(members))
      continue;
    if (members.size() > 2) beyond_pairs.push_back(members);
    const double each = bits / static_cast<double>(members.size() - 1);
    ties.push_back({.tie = {.variables = members, .p = candidate.p.value()},
                    .affinity = std::sqrt(1 - std::exp2(-2 * each))});
  }
  return ties;
}

}  // namespace shoal
