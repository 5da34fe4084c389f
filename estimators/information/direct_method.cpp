#include "estimators/information/direct_method.h"

#include <oneapi/tbb/parallel_for.h>

#include <algorithm>
#include <array>
#include <utility>

namespace shoal {
namespace {

struct SizeClass {
  double share;
  std::size_t draws;
};
constexpr std::array<SizeClass, 4> kSizes{{{0.7, 21}, {0.7875, 16}, {0.9, 12}, {1, 1}}};

constexpr std::size_t kFewestRows = 10;  // With fewer, the sizes hardly differ.
constexpr double kZeroBits = 0.01;       // Shuffled data may average this much.
constexpr double kSafeCellsPerRow = 0.1;

// One pair's bare estimates, summed by size of sub-sample.
class Line {
 public:
  void add(std::size_t size_class, Sum information, std::size_t rows) {
    const double inverse = 1 / static_cast<double>(std::max<std::size_t>(rows, 1));
    const double bits = static_cast<double>(information) * kSumUnit * inverse;
    inverse_rows_[size_class] += inverse;
    bits_[size_class] += bits;
    if (size_class == 0) squares_ += bits * bits;
  }

  // Least squares through each size's mean. The numbers of draws make those about equally sure.
  [[nodiscard]] double intercept() const {
    double sum_x = 0;
    double sum_y = 0;
    double sum_xx = 0;
    double sum_xy = 0;
    for (std::size_t size = 0; size < kSizes.size(); ++size) {
      const double x = inverse_rows_[size] / static_cast<double>(kSizes[size].draws);
      const double y = bits_[size] / static_cast<double>(kSizes[size].draws);
      sum_x += x;
      sum_y += y;
      sum_xx += x * x;
      sum_xy += x * y;
    }
    return (sum_y * sum_xx - sum_x * sum_xy) / (kSizes.size() * sum_xx - sum_x * sum_x);
  }

  [[nodiscard]] double error() const {
    constexpr auto kDraws = static_cast<double>(kSizes.front().draws);
    return std::sqrt(std::max(0.0, squares_ - bits_[0] * bits_[0] / kDraws) / (kDraws - 1));
  }

 private:
  std::array<double, kSizes.size()> inverse_rows_{};
  std::array<double, kSizes.size()> bits_{};
  double squares_ = 0;
};

// Calls visit(place, information) for each pair, from any thread, and heard(share done) after each batch.
template <class Visit, class Heard>
void for_each_pair(const PairCounts& counts, std::span<const Pair> pairs, const Visit& visit,
                   const Heard& heard) {
  for (std::size_t done = 0; done < pairs.size();) {
    const auto batch = pairs.subspan(done, std::min(counts.batch_size(), pairs.size() - done));
    const std::vector<Sum> information = counts.information(batch);
    tbb::parallel_for(tbb::blocked_range<std::size_t>(0, batch.size(), 4096), [&](const auto& some) {
      for (std::size_t i = some.begin(); i < some.end(); ++i) visit(done + i, information[i]);
    });
    done += batch.size();
    heard(static_cast<double>(done) / static_cast<double>(pairs.size()));
  }
}

}  // namespace

std::vector<Row> shuffled_rows(std::size_t rows, std::size_t stretch, Random& random) {
  std::vector<Row> starts;
  for (std::size_t start = 0; start < rows; start += stretch) starts.push_back(static_cast<Row>(start));
  random.shuffle(starts);
  std::vector<Row> order;
  order.reserve(rows);
  for (const Row start : starts) {
    for (Row row = start; row < std::min(rows, start + stretch); ++row) order.push_back(row);
  }
  return order;
}

DirectMethod::DirectMethod(std::size_t rows, std::size_t stretch, std::uint64_t seed, Backend& backend,
                           const Progress& progress)
    : backend_(backend), progress_(progress) {
  Random random(seed);
  for (std::size_t size_class = 0; size_class < kSizes.size(); ++size_class) {
    const auto kept =
        static_cast<std::size_t>(std::lround(kSizes[size_class].share * static_cast<double>(rows)));
    // Rows take turns at being left out. Each draw is still uniform, and their mean is far steadier.
    std::vector<std::uint8_t> turns(rows);
    for (std::size_t draw = 0; draw < kSizes[size_class].draws; ++draw) {
      std::vector<Row> order = shuffled_rows(rows, stretch, random);
      const std::uint8_t fewest = std::ranges::min(turns);
      std::ranges::stable_partition(order, [&](Row row) { return turns[row] == fewest; });
      std::vector<bool> left_out(rows);
      for (const Row row : std::span(order).first(rows - kept)) {
        left_out[row] = true;
        ++turns[row];
      }
      draws_.push_back({size_class, std::move(left_out)});
    }
  }
}

std::vector<Estimate> DirectMethod::extrapolate(std::span<const Symbols> columns, std::span<const Pair> pairs,
                                                const std::function<void(double)>& progress) const {
  std::vector<Line> lines(pairs.size());
  std::vector<Estimate> estimates(pairs.size());
  std::vector<Row> rows;
  double done = 0;
  for (const Draw& draw : draws_) {
    rows.resize(draw.left_out.size());
    std::size_t kept = 0;
    for (Row row = 0; row < draw.left_out.size(); ++row) {  // A branch here would be a toss of a coin.
      rows[kept] = row;
      kept += draw.left_out[row] ? 0 : 1;
    }
    rows.resize(kept);
    const PairCounts counts(
        columns.size(), [&](std::size_t i) { return Side{picked(columns[i], rows), {}}; }, backend_);
    for_each_pair(
        counts, pairs,
        [&](std::size_t i, Sum information) {
          lines[i].add(draw.size_class, information, counts.rows(pairs[i]));
        },
        [&](double share) { progress((done + share) / static_cast<double>(draws_.size())); });
    ++done;
    for (std::size_t i = 0; &draw == &draws_.back() && i < pairs.size(); ++i) {
      Estimate& estimate = estimates[i];
      estimate.rows = counts.rows(pairs[i]);
      estimate.cells = counts.cells(pairs[i]);
      if (estimate.rows < kFewestRows) continue;
      estimate.bits = lines[i].intercept();
      estimate.error = lines[i].error();
    }
  }
  return estimates;
}

std::vector<Estimate> DirectMethod::estimate(const ColumnsAt& columns, std::span<const Pair> pairs,
                                             const LevelBound& bound, std::string_view stage) const {
  std::vector<Estimate> best(pairs.size());
  const auto cost_up_to = [](double bins) { return bins * bins - 1; };
  for (std::size_t bins = 2; bins <= bound.bins && !pairs.empty(); ++bins) {
    const std::vector<Estimate> level = extrapolate(columns(bins), pairs, [&](double done) {
      progress_(stage, cost_up_to(static_cast<double>(bins) - 1 + done) /
                           cost_up_to(static_cast<double>(bound.bins)));
    });
    for (std::size_t i = 0; i < pairs.size(); ++i) {
      const Estimate& finer = level[i];
      // Half a cell of slack, so that rounding cannot shut out the very table that set the bound.
      const bool fits =
          static_cast<double>(finer.cells) - 0.5 <= bound.cells_per_row * static_cast<double>(finer.rows);
      if (bins > 2 && !(fits && finer.bits - finer.error > best[i].bits)) continue;
      best[i] = finer;
      best[i].bins = bins;
    }
  }
  return best;
}

LevelBound DirectMethod::find_bound(const ColumnsAt& shuffled, std::span<const Pair> pairs,
                                    std::size_t max_bins) const {
  LevelBound bound{.bins = 2, .cells_per_row = kSafeCellsPerRow};
  for (std::size_t bins = 3; bins <= max_bins && !pairs.empty(); ++bins) {
    const auto progress = [&](double done) {
      progress_("choosing the finest bins",
                (static_cast<double>(bins) - 1 + done) / static_cast<double>(max_bins));
    };
    double count = 0;
    double rows = 0;
    double bits = 0;  // Weighted by rows, so that a few short pairs do not decide for all.
    std::size_t cells = 0;
    for (const Estimate& estimate : extrapolate(shuffled(bins), pairs, progress)) {
      if (std::isnan(estimate.bits)) continue;
      ++count;
      rows += static_cast<double>(estimate.rows);
      bits += static_cast<double>(estimate.rows) * estimate.bits;
      cells = std::max(cells, estimate.cells);
    }
    if (count == 0 || std::abs(bits / rows) > kZeroBits) break;
    bound = {bins, std::max(kSafeCellsPerRow, static_cast<double>(cells) * count / rows)};
  }
  return bound;
}

std::vector<Estimate> bare_estimates(std::span<const Symbols> columns, std::span<const Pair> pairs,
                                     Backend& backend, const Progress& progress) {
  std::vector<Estimate> estimates(pairs.size());
  if (pairs.empty()) return estimates;
  const PairCounts counts(columns.size(), [&](std::size_t i) { return Side{columns[i], {}}; }, backend);
  for_each_pair(
      counts, pairs,
      [&](std::size_t i, Sum information) {
        const std::size_t rows = estimates[i].rows = counts.rows(pairs[i]);
        if (rows > 0) estimates[i].bits = std::max(0.0, to_bits(static_cast<double>(information), rows));
      },
      [&](double done) { progress("mutual information", done); });
  return estimates;
}

}  // namespace shoal
