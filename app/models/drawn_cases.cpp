#include "app/models/drawn_cases.h"

#include <functional>
#include <utility>

#include "kernels/random.h"

namespace shoal {
namespace {

constexpr std::uint64_t kUsualCases = 1000;
constexpr std::size_t kClique = 3;

using Bits = std::vector<int>;

// Tosses a coin for every bit, and lets `tie` overwrite those that depend on others.
class DrawnCases : public Model {
 public:
  using Tie = std::function<void(Bits&, Random&)>;

  DrawnCases(std::size_t size, std::uint64_t seed, Tie tie)
      : tie_(std::move(tie)), bits_(size), random_(seed, kModelStream) {
    for (std::size_t i = 1; i <= size; ++i) names_.push_back('x' + std::to_string(i));
  }

  Sample next() override {
    for (int& bit : bits_) bit = static_cast<int>(random_.below(2));
    tie_(bits_, random_);
    Sample sample;
    sample.readings.reserve(bits_.size());
    for (std::size_t i = 0; i < bits_.size(); ++i) sample.readings.push_back({names_[i], bits_[i]});
    return sample;
  }

  std::uint64_t usual_length() const override { return kUsualCases; }

 private:
  Tie tie_;
  std::vector<std::string> names_;
  Bits bits_;
  Random random_;
};

// The fixed points of a clique are its four states of even parity.
void settle_clique(Bits& bits, std::size_t first) { bits[first + 2] = bits[first] ^ bits[first + 1]; }

}  // namespace

std::unique_ptr<Model> make_leader_followers(std::size_t group, std::size_t outsiders, double noise,
                                             double copy, std::uint64_t seed) {
  return std::make_unique<DrawnCases>(group + outsiders, seed, [=](Bits& bits, Random& random) {
    for (std::size_t i = 1; i < group; ++i) {
      if (random.uniform() >= noise) bits[i] = bits[0];
    }
    for (std::size_t i = group; i < bits.size(); ++i) {
      if (random.uniform() < copy) bits[i] = bits[random.below(group)];
    }
  });
}

std::unique_ptr<Model> make_two_cliques(double dependence, std::size_t coins, std::uint64_t seed) {
  return std::make_unique<DrawnCases>(2 * kClique + coins, seed, [=](Bits& bits, Random& random) {
    settle_clique(bits, 0);
    settle_clique(bits, kClique);
    if (random.uniform() >= dependence) return;
    for (std::size_t node = 0; node < kClique; ++node) bits[kClique + node] = bits[node];
  });
}

std::unique_ptr<Model> make_clique_chain(double dependence, std::size_t coins, std::uint64_t seed) {
  return std::make_unique<DrawnCases>(3 * kClique + coins, seed, [=](Bits& bits, Random& random) {
    settle_clique(bits, 0);
    for (const std::size_t first : {kClique, 2 * kClique}) {
      settle_clique(bits, first);
      if (random.uniform() >= dependence) continue;
      const std::size_t before = first - kClique;
      const int parity = bits[before] ^ bits[before + 1] ^ bits[before + 2];
      // The XOR of two nodes is that of all three and the one left out.
      for (std::size_t node = 0; node < kClique; ++node)
        bits[first + node] = parity ^ bits[before + random.below(kClique)];
    }
  });
}

}  // namespace shoal
