#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "estimators/analysis/findings.h"
#include "estimators/groups/system.h"

namespace shoal {

struct Peak {
  double z;
  Members members;                         // Ascending for a subset; a flow's source, target and delay.
  std::optional<Information> information;  // Kept once measured: merging others does not change it.
};

// The highest scores in a family of tests, for the data (copy 0) and for each surrogate. Judging the data
// against each surrogate's best is what holds false alarms at alpha however many tests there are.
class FamilywiseTest {
 public:
  FamilywiseTest(std::size_t copies, std::size_t most_of_data);
  // Takes an earlier window's word for the tests that will not be added.
  void start_from(const NullDistribution& bar, double alpha);

  // Scores below these can no longer matter.
  [[nodiscard]] std::span<const double> cutoffs() const { return cutoffs_; }
  void add(std::size_t copy, double z, Members members);
  // Call after each batch.
  void raise_cutoffs();
  // Ends the tests that involve any of these. The surrogates' scores in them count until they are forgotten.
  void retire(const Members& members);
  void forget_retired();

  // The data's peaks with p <= alpha, each with its p.
  struct Significant {
    Peak* peak;
    double p;
  };
  std::vector<Significant> significant(double alpha);
  // Whether a significant peak of the data may have been let go for want of room.
  [[nodiscard]] bool may_have_lost(double alpha) const;

  // What no test of each surrogate exceeds, ascending.
  [[nodiscard]] std::vector<double> max_statistics() const;

 private:
  std::size_t most_of_data_;
  std::vector<std::vector<Peak>> test_;
  std::vector<double> cutoffs_;
};

}  // namespace shoal
