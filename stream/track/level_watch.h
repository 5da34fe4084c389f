#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

namespace shoal {

struct Moments {
  double mean = 0;
  double deviation = 0;

  bool operator==(const Moments&) const = default;
  template <class Archive>
  void serialize(Archive& archive) {
    archive(mean, deviation);
  }
};

struct LevelShift {
  Moments before;
  Moments after;
  double divergence = 0;  // Jensen-Shannon, from the learnt levels, in bits.
  double usual_divergence = 0;
};

// Watches one signal's levels, a block of rows at a time, for a lasting move that its own history does not
// explain. A steady signal shows one by its divergence from the levels learnt. A slow one diverges all the
// time, and shows one by leaping much further than it ever moves from block to block. NaN is a missing value.
class LevelWatch {
 public:
  // Learns from whole blocks, if enough of them have values. Text is given as arbitrary numbers, and cannot
  // leap.
  static std::optional<LevelWatch> learn(std::span<const double> levels, std::size_t block, bool is_text);

  // After a shift, the watch must be learnt anew.
  std::optional<LevelShift> add_block(std::span<const double> levels);
  // Until then: whether the signal has since moved on, by a fair share of that shift.
  [[nodiscard]] std::optional<LevelShift> moved_on(std::span<const double> levels) const;

  bool operator==(const LevelWatch&) const = default;
  template <class Archive>
  void serialize(Archive& archive) {
    archive(is_text_, edges_, learnt_, moments_, last_block_, means_, divergences_, leaps_, diverged_,
            shifted_to_);
  }

 private:
  // Below, at, and above each edge. Keeping "at" apart suits symbols, and shows a sensor that sticks.
  using Histogram = std::array<std::uint32_t, 9>;

  // A root mean square that slowly forgets.
  struct Usual {
    double squares = 0;
    double weight = 0;

    void add(double value);
    [[nodiscard]] double size() const;

    bool operator==(const Usual&) const = default;
    template <class Archive>
    void serialize(Archive& archive) {
      archive(squares, weight);
    }
  };

  // Returns how many had values.
  std::size_t learn_blocks(std::span<const double> levels, std::size_t block);
  [[nodiscard]] Histogram histogram(std::span<const double> levels) const;

  bool is_text_ = false;
  std::array<double, 4> edges_{};
  Histogram learnt_{};
  Moments moments_;  // As learnt.
  Histogram last_block_{};
  std::array<double, 3> means_{};  // Of the last blocks, oldest first.
  Usual divergences_;
  Usual leaps_;
  bool diverged_ = false;  // At the last block.
  Moments shifted_to_;
};

}  // namespace shoal
