#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "kernels/frame.h"
#include "kernels/lattice_ranking.h"
#include "kernels/progress.h"
#include "kernels/sliced_rows.h"
#include "kernels/sums.h"

namespace shoal {

struct RankQuery {
  Index index = Index::ri;
  std::size_t count = 1;
  std::vector<Baseline> baselines;  // By size; only Tc needs them.
  std::vector<Mask> survivors;      // Their subsets and supersets are left out.
};

// The sum of every subset of a narrow frame, in one table that follows a sliding window.
// One thread at a time may call it. After an exception it must be dropped.
class Lattice {
 public:
  explicit Lattice(std::size_t variables) : variables_(variables) {}
  virtual ~Lattice() = default;

  static std::size_t bytes_for(std::size_t variables) { return sizeof(Sum) << variables; }
  [[nodiscard]] std::size_t variables() const { return variables_; }
  [[nodiscard]] std::size_t bytes() const {
    return bytes_for(variables_) + rows_.words.size() * sizeof(Mask);
  }

  enum class Update : std::uint8_t { slid, recounted };
  // Makes the table that of `frame`, the cheaper way. Both give the same bits.
  Update update(const Frame& frame, const Progress& progress);

  // The best subsets of sizes 2 to variables - 1, best first.
  std::vector<RankedMask> best(const RankQuery& query);

  virtual std::vector<Sum> sums(std::span<const Mask> masks) = 0;

 protected:
  // A Scorer, with the host's copy of what its pointers are to lead to.
  struct Scoring {
    Scorer scorer;
    std::vector<Marginals> low;
    std::vector<Marginals> high;
    std::vector<Baseline> baselines;
    std::vector<Mask> survivors;
  };

 private:
  virtual void recount(const SlicedRows& rows, std::span<const Symbol> alphabets,
                       const Progress& progress) = 0;
  virtual void slide(const RowChange& change, const Progress& progress) = 0;
  virtual std::vector<RankedMask> select(const Scoring& scoring, std::size_t count) = 0;

  [[nodiscard]] std::vector<Marginals> tabulate(std::size_t first, std::size_t end) const;

  std::size_t variables_;
  SlicedRows rows_;
  std::vector<Symbol> alphabets_;
  std::vector<Sum> entropies_;
};

}  // namespace shoal
