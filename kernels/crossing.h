#pragma once

#include <cstddef>
#include <limits>
#include <memory>
#include <span>
#include <vector>

#include "kernels/frame.h"
#include "kernels/sums.h"
#include "kernels/surrogates.h"

namespace shoal {

// Many targets of a frame against many of its columns and their surrogates, on the CPU. It gives a
// LoadedFrame's bits, several times faster where the tables are small. It only refers to the frame.
class Crossing {
 public:
  static constexpr Variable kNothing = std::numeric_limits<Variable>::max();

  // One target, and the sources from `first` to `end`.
  struct Fan {
    Variable whole;  // Intact.
    Variable known;  // A function of `whole`, the same in each of its fans; or kNothing.
    Variable first;
    Variable end;
  };

  Crossing(const Frame& frame, const Surrogates& surrogates);
  ~Crossing();
  Crossing(const Crossing&) = delete;
  Crossing& operator=(const Crossing&) = delete;

  // Whether the table of these two is small enough.
  [[nodiscard]] bool takes(Variable whole, Variable source) const {
    const std::size_t symbols = frame_[source].alphabet;
    return symbols <= kMostSymbols && symbols * frame_[whole].alphabet <= most_cells_;
  }
  // Whether so many pairs repay sorting their targets' rows and laying out their sources.
  [[nodiscard]] bool repays(std::size_t targets, std::size_t pairs) const;

  // Rows x I(whole; source | known), for each fan, source and copy in turn.
  std::vector<Sum> information(std::span<const Fan> fans);

 private:
  static constexpr std::size_t kMostSymbols = 16;
  struct Target;
  struct Visit;

  void sort_new_targets(std::span<const Fan> fans);
  void cross_tile(std::size_t first_item, std::span<const Visit> visits, std::span<Sum> sums) const;

  const Frame& frame_;
  Surrogates surrogates_;
  std::size_t most_cells_;
  NLogN n_log_n_;
  std::vector<std::unique_ptr<Target>> targets_;  // By `whole`, once met.
};

}  // namespace shoal
