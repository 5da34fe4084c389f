#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace shoal::watch {

// The running means and covariances of weighted rows. Rows count only once a batch of them is full, or
// after flush().
class Covariance {
 public:
  Covariance() = default;
  explicit Covariance(std::size_t features);

  void add(std::span<const double> row, double weight);
  void flush();
  // Multiplies the weight of all rows so far.
  void fade(double factor);

  std::size_t features() const { return means_.size(); }
  double weight() const { return weight_; }
  double mean(std::size_t i) const { return means_[i]; }
  double operator()(std::size_t i, std::size_t j) const {
    return (i >= j ? products_[row_start(i) + j] : products_[row_start(j) + i]) / weight_;
  }
  std::size_t bytes() const;

  bool operator==(const Covariance&) const = default;
  template <class Archive>
  void serialize(Archive& archive) {
    archive(weight_, means_, products_, batch_, batch_sums_, batch_weight_, batch_rows_);
  }

 private:
  static constexpr std::size_t kBatch = 16;

  static std::size_t row_start(std::size_t i) { return i * (i + 1) / 2; }

  double weight_ = 0;
  std::vector<double> means_;
  std::vector<double> products_;  // About the means; the lower triangle, row by row.
  std::vector<float> batch_;      // Rows less the means, times the root of their weight.
  std::vector<double> batch_sums_;
  double batch_weight_ = 0;
  std::uint32_t batch_rows_ = 0;
};

}  // namespace shoal::watch
