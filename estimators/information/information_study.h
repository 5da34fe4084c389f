#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "estimators/information/direct_method.h"
#include "estimators/information/information_matrix.h"
#include "kernels/random.h"

namespace shoal {

// Some variables taken as one, on the rows where `needs` have values too.
struct Compound {
  Members members;
  Members needs;
  std::uint64_t shuffle = 0;  // Unless 0, seeds a shuffle of each member.

  auto operator<=>(const Compound&) const = default;
};

// Mutual informations to estimate.
struct Terms {
  std::vector<Compound> compounds;
  std::vector<Pair> pairs;
};

Terms all_pairs_of(std::span<const Variable> variables);

// Of the defined values.
Summary summarise(std::span<const double> values);

// Estimates terms of one window, by either estimator.
class InformationStudy {
 public:
  InformationStudy(const BinnableColumns& data, const NetworkOptions& options, std::uint64_t seed,
                   Backend& backend, const Progress& progress);

  [[nodiscard]] bool corrected() const { return method_.has_value(); }
  [[nodiscard]] std::size_t rows() const { return data_.rows; }
  [[nodiscard]] bool has_gaps(Variable variable) const { return gaps_[variable]; }
  [[nodiscard]] const Members& varying() const { return varying_; }
  [[nodiscard]] bool any_binned() const { return !binned_.empty(); }
  Random& random() { return random_; }

  // b* for one variable against `joint` others.
  LevelBound find_bound(std::size_t joint);
  [[nodiscard]] std::vector<Estimate> estimate(const Terms& terms, const LevelBound& bound,
                                               std::string_view stage) const;
  // `values` is the matrix that `bound` gave.
  Verification verify(std::span<const double> values, const LevelBound& bound);

 private:
  [[nodiscard]] std::vector<Symbols> columns(std::span<const Compound> compounds, std::size_t bins) const;
  Terms shuffled_terms(Members pool, std::size_t joint);

  const BinnableColumns& data_;
  std::size_t max_bins_;
  Backend& backend_;
  const Progress& progress_;
  Random random_;
  std::size_t stretch_ = 1;
  Members varying_;
  Members binned_;
  std::vector<bool> gaps_;
  std::optional<DirectMethod> method_;
};

}  // namespace shoal
