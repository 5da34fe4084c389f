#include "app/models/reactor.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "app/models/kinetics.h"
#include "kernels/random.h"

namespace shoal {
namespace {

// The foods, and then the products.
constexpr std::array<std::string_view, 22> kSpecies{"A",   "B",    "AA",  "AB",   "BA",   "BB",  "C",  "CA",
                                                    "CB",  "AC",   "BC",  "CC",   "D",    "DA",  "DB", "AAB",
                                                    "BAB", "AABB", "CCA", "CBAC", "BCCC", "DADB"};
constexpr std::size_t kFoods = 15;

// The catalyst binds the first substrate. That complex falls apart, or joins it to the second.
struct Condensation {
  consteval Condensation(std::string_view first_name, std::string_view second_name,
                         std::string_view product_name, std::string_view catalyst_name)
      : first(place(first_name)),
        second(place(second_name)),
        product(place(product_name)),
        catalyst(place(catalyst_name)) {}

  static consteval std::size_t place(std::string_view name) {
    std::size_t found = 0;
    while (kSpecies.at(found) != name) ++found;
    return found;
  }

  std::size_t first, second, product, catalyst;
};

constexpr std::array<Condensation, 7> kReactions{{
    // Two reactions that catalyse each other, and the chain that hangs from them.
    {"A", "AB", "AAB", "BAB"},
    {"BA", "B", "BAB", "AAB"},
    {"AA", "BB", "AABB", "BAB"},
    {"C", "CA", "CCA", "AABB"},
    {"CB", "AC", "CBAC", "CCA"},
    // A chain whose first catalyst is a food.
    {"BC", "CC", "BCCC", "D"},
    {"DA", "DB", "DADB", "BCCC"},
}};

// Per second, where a food's concentration in the feed is 1.
constexpr double kBinding = 1;
constexpr double kDissociation = 0.1;
constexpr double kCondensation = 1;
constexpr double kOutflow = 0.02;

constexpr double kFirstConcentration = 0.1;  // The catalytic loop cannot start from nothing.
constexpr double kSettlingSeconds = 2000;

// The state holds the species, and then each reaction's complex, which is not observed.
RateLaw mass_action(std::size_t food, double its_feed) {
  return [=](const Concentrations& now, Concentrations& change) {
    for (std::size_t i = 0; i < now.size(); ++i) {
      const double feed = i == food ? its_feed : static_cast<double>(i < kFoods);
      change[i] = kOutflow * (feed - now[i]);
    }
    std::size_t complex = kSpecies.size();
    for (const auto& [first, second, product, catalyst] : kReactions) {
      const double bound = kBinding * now[first] * now[catalyst] - kDissociation * now[complex];
      const double joined = kCondensation * now[complex] * now[second];
      change[first] -= bound;
      change[second] -= joined;
      change[product] += joined;
      change[catalyst] += joined - bound;
      change[complex++] += bound - joined;
    }
  };
}

class Reactor : public Model {
 public:
  Reactor(const ReactorOptions& options, std::uint64_t seed)
      : options_(options), random_(seed, kModelStream) {
    std::iota(order_.begin(), order_.end(), 0);
    std::fill_n(state_.begin(), kSpecies.size(), kFirstConcentration);
    advance(state_, mass_action(0, 1), kSettlingSeconds);
  }

  Sample next() override {
    Sample sample;
    for (std::size_t i = 0; i < kSpecies.size(); ++i) sample.readings.push_back({kSpecies[i], state_[i]});

    const std::uint64_t step = made_++ % usual_length();
    if (step == 0) random_.shuffle(order_);
    const std::uint64_t phase = step / options_.steps;
    advance(state_, mass_action(order_[phase / 2], phase % 2 == 0 ? 1 / options_.cut : 1), options_.interval);
    return sample;
  }

  std::uint64_t usual_length() const override { return 2 * kFoods * options_.steps; }

 private:
  ReactorOptions options_;
  Random random_;
  std::array<std::size_t, kFoods> order_{};
  Concentrations state_ = Concentrations(kSpecies.size() + kReactions.size());
  std::uint64_t made_ = 0;
};

}  // namespace

std::unique_ptr<Model> make_reactor(const ReactorOptions& options, std::uint64_t seed) {
  return std::make_unique<Reactor>(options, seed);
}

}  // namespace shoal
