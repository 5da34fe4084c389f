#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "estimators/findings.h"
#include "kernels/backend.h"

namespace shoal {

// A subset's information, as differences of sums.
struct Information {
  double entropy = 0;
  double integration = 0;
  double most_integration = 0;  // The members' entropies, less the largest.
  double exchange = 0;          // MI with the rest of the system.
  double freedom = 0;           // zI's degrees of freedom.
};

// The variables of one round of the iterated sieve: the input's own, and merged groups. A group takes the
// place of its first member, and the places of the others fall out of use.
class System {
 public:
  System(Frame frame, Backend& backend);

  [[nodiscard]] Backend& backend() const { return *backend_; }
  [[nodiscard]] std::size_t rows() const { return row_count(frame_); }
  [[nodiscard]] const Frame& frame() const { return frame_; }
  [[nodiscard]] const Members& places() const { return places_; }  // Those in use.
  // The input's variables behind some places.
  [[nodiscard]] Members variables(std::span<const Variable> places) const;
  // The product of their alphabets.
  [[nodiscard]] double cells(std::span<const Variable> places) const;

  // Leaving out the rest saves most of the counting, and leaves `exchange` meaningless.
  enum class Rest : std::uint8_t { counted, left_out };
  std::vector<Information> measure(const Subsets& subsets, Rest with_rest = Rest::counted);
  CountTable table(std::span<const Variable> places);

  // Puts `column` in the place of a subset, which is ascending.
  void merge(const Members& subset, Column column);

 private:
  // Whether every subset of this size leaves a rest that still tells all distinct rows apart.
  bool rest_is_whole(std::size_t size);
  Sum whole_sum();

  Backend* backend_;
  Frame frame_;
  Members places_;
  std::vector<Members> variables_;  // By place.
  std::vector<Sum> entropies_;      // By place.
  std::unique_ptr<Window> window_;
  std::optional<Sum> whole_sum_;
  std::map<std::size_t, bool> rest_is_whole_;
};

}  // namespace shoal
