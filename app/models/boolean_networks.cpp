#include "app/models/boolean_networks.h"

#include <array>
#include <numeric>

#include "kernels/random.h"

namespace shoal {
namespace {

constexpr std::uint64_t kUsualRuns = 256;

// `Network` has kNames, a State, start() and step().
template <class Network>
class ShortRuns : public Model {
 public:
  ShortRuns(Network network, std::size_t steps, std::uint64_t seed)
      : network_(network), steps_(steps), random_(seed, kModelStream) {}

  Sample next() override {
    state_ = made_ % steps_ == 0 ? network_.start(random_) : network_.step(state_, random_);
    Sample sample{.run = made_++ / steps_, .readings = {}};
    sample.readings.reserve(state_.size());
    for (std::size_t node = 0; node < state_.size(); ++node)
      sample.readings.push_back({Network::kNames[node], int{state_[node]}});
    return sample;
  }

  std::uint64_t usual_length() const override { return kUsualRuns * steps_; }

 private:
  Network network_;
  std::size_t steps_;
  Random random_;
  typename Network::State state_{};
  std::uint64_t made_ = 0;
};

struct Cliques {
  static constexpr std::array<std::string_view, 12> kNames{"N01", "N02", "N03", "N04", "N05", "N06",
                                                           "N07", "N08", "N09", "N10", "N11", "N12"};
  using State = std::array<bool, kNames.size()>;

  int number;

  static State start(Random& random) {
    State state{};
    for (bool& node : state) node = random.below(2) == 1;
    return state;
  }

  State step(const State& old, Random& random) const {
    State state = start(random);  // A node without a rule stays random.
    const auto n = [&](std::size_t node) { return old[node - 1]; };
    const auto set = [&](std::size_t node, bool value) { state[node - 1] = value; };
    set(3, (number != 3 || n(10)) && n(4) != n(5));
    set(4, n(3) != n(5));
    set(5, n(3) != n(4));
    if (number >= 4) set(6, n(5) != n(8));
    if (number == 5) set(7, n(5) == n(8));
    if (number == 4) {
      set(7, n(7) + n(8) + n(9) + n(10) >= 2);
      set(8, n(3) != n(5));
      set(9, n(4) + n(5) + n(7) + n(8) <= 2);
      set(10, n(6) && n(5) != n(9));
    } else {
      set(8, (number == 1 || number == 5 || n(5)) && n(9) != n(10));
      set(9, n(8) != n(10));
      set(10, n(8) != n(9));
    }
    return state;
  }
};

struct CellCycle {
  static constexpr std::array<std::string_view, 10> kNames{"CycD", "Rb",    "E2F",  "CycE",   "CycA",
                                                           "p27",  "Cdc20", "Cdh1", "UbcH10", "CycB"};
  using State = std::array<bool, kNames.size()>;
  static constexpr std::size_t kPeriod = 7;
  static constexpr std::size_t kSettling = 3 * kPeriod;  // Longer than the way in from all nodes off.

  bool growing;
  std::size_t flips;

  State start(Random& random) const {
    State state{growing};
    for (std::size_t left = kSettling + random.below(kPeriod); left > 0; --left) state = step(state, random);
    std::array<std::size_t, kNames.size() - 1> nodes{};
    std::iota(nodes.begin(), nodes.end(), 1);
    random.shuffle(nodes);
    for (std::size_t i = 0; i < flips; ++i) state[nodes.at(i)] = !state[nodes.at(i)];
    return state;
  }

  // As printed, the table has no cycle: it negates each of Cdh1 and UbcH10 in CycA's rule, and each of CycE
  // and CycA in p27's. Negating the pairs gives the attractors that its text describes.
  static State step(const State& old, Random& /*random*/) {
    const auto [cyc_d, rb, e2f, cyc_e, cyc_a, p27, cdc20, cdh1, ubc, cyc_b] = old;
    return {cyc_d,
            !cyc_d && !cyc_b && ((!cyc_e && !cyc_a) || p27),
            !rb && !cyc_b && (!cyc_a || p27),
            e2f && !rb,
            (e2f || cyc_a) && !rb && !cdc20 && !(cdh1 && ubc),
            !cyc_d && !cyc_b && ((!cyc_e && !cyc_a) || (p27 && !(cyc_e && cyc_a))),
            cyc_b,
            cdc20 || (!cyc_b && (!cyc_a || p27)),
            !cdh1 || (ubc && (cdc20 || cyc_a || cyc_b)),
            !cdc20 && !cdh1};
  }
};

}  // namespace

std::unique_ptr<Model> make_boolean_network(int number, std::size_t steps, std::uint64_t seed) {
  return std::make_unique<ShortRuns<Cliques>>(Cliques{number}, steps, seed);
}

std::unique_ptr<Model> make_cell_cycle(bool cyc_d, std::size_t flips, std::size_t steps, std::uint64_t seed) {
  return std::make_unique<ShortRuns<CellCycle>>(CellCycle{cyc_d, flips}, steps, seed);
}

}  // namespace shoal
