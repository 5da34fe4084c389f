#include "app/models/mapk.h"

#include <array>

#include "app/models/kinetics.h"
#include "kernels/random.h"

namespace shoal {
namespace {

enum Form : std::uint8_t { kM3k, kM3kP, kM2k, kM2kP, kM2kPp, kMk, kMkP, kMkPp, kForms };

constexpr std::array<std::string_view, kForms> kNames{"M3K",    "M3K_P", "M2K",  "M2K_P",
                                                      "M2K_PP", "MK",    "MK_P", "MK_PP"};
constexpr std::array<int, kForms> kLayer{1, 1, 2, 2, 2, 3, 3, 3};
constexpr std::array<double, kForms> kLayerTotal{1000, 1000, 4000, 4000, 4000, 1000, 1000, 1000};

constexpr double kSettlingSeconds = 20'000;
constexpr std::uint64_t kUsualCycles = 10;  // Through all the forms, as in the thesis.

// A layer whose kinase takes two phosphates, one at a time. The forms compete for each enzyme.
void phosphorylate_twice(Form bare, double kinase_speed, const Concentrations& now, Concentrations& change) {
  constexpr double kHalfSaturation = 20;
  constexpr double kPhosphataseSpeed = 0.02 * 500;
  const double none = now[bare];
  const double one = now[bare + 1];
  const double two = now[bare + 2];
  const double adding = kinase_speed / (kHalfSaturation + none + one);
  const double removing = kPhosphataseSpeed / (kHalfSaturation + one + two);
  const double first = adding * none - removing * one;
  const double second = adding * one - removing * two;
  change[bare] = -first;
  change[bare + 1] = first - second;
  change[bare + 2] = second;
}

RateLaw cascade(bool feedback) {
  return [feedback](const Concentrations& now, Concentrations& change) {
    const double output = feedback ? now[kMkPp] : 0;
    const double activation = (1 + 100 * output / 500) / (1 + output / 500);
    const double inhibition = 1 + output / 9;
    change[kM3kP] =
        activation * 6 * now[kM3k] / (15 + now[kM3k]) - 0.1 * 100 * now[kM3kP] / (100 + now[kM3kP]);
    change[kM3k] = -change[kM3kP];
    phosphorylate_twice(kM2k, 0.1 * now[kM3kP] / inhibition, now, change);
    phosphorylate_twice(kMk, 0.1 * now[kM2kPp], now, change);
  };
}

class Mapk : public Model {
 public:
  Mapk(const MapkOptions& options, std::uint64_t seed)
      : options_(options), law_(cascade(options.feedback)), random_(seed, kModelStream) {
    for (const Form bare : {kM3k, kM2k, kMk}) undisturbed_[bare] = kLayerTotal[bare];
    advance(undisturbed_, law_, kSettlingSeconds);
    state_ = undisturbed_;
  }

  Sample next() override {
    const std::uint64_t run = made_ / options_.steps;
    if (made_++ % options_.steps == 0) {
      if (run % kForms == 0) random_.shuffle(order_);
      options_.continuous ? convert_into(order_[run % kForms]) : start_run(order_[run % kForms]);
    } else {
      advance(state_, law_, options_.interval);
    }
    Sample sample{.run = options_.continuous ? std::nullopt : std::optional(run), .readings = {}};
    for (std::size_t form = 0; form < kForms; ++form) sample.readings.push_back({kNames[form], state_[form]});
    return sample;
  }

  std::uint64_t usual_length() const override { return kUsualCycles * kForms * options_.steps; }

 private:
  // A layer's total is conserved, so doses would pile up if one run went on from the last.
  void start_run(std::size_t dosed) {
    constexpr double kLongestWait = 5000;  // Spreads the starts over the oscillation.
    if (options_.feedback) advance(undisturbed_, law_, kLongestWait * random_.uniform());
    state_ = undisturbed_;
    state_[dosed] += options_.dose * kLayerTotal[dosed] * random_.uniform();
  }

  // A layer's total stays as it is: every form gives up the same share, and the dosed one gets it all.
  void convert_into(Form dosed) {
    const double share = options_.dose * random_.uniform();
    for (std::size_t form = 0; form < kForms; ++form)
      state_[form] *= kLayer[form] == kLayer[dosed] ? 1 - share : 1;
    state_[dosed] += share * kLayerTotal[dosed];
  }

  MapkOptions options_;
  RateLaw law_;
  Random random_;
  std::array<Form, kForms> order_{kM3k, kM3kP, kM2k, kM2kP, kM2kPp, kMk, kMkP, kMkPp};
  Concentrations undisturbed_ = Concentrations(kForms);
  Concentrations state_;
  std::uint64_t made_ = 0;
};

}  // namespace

std::unique_ptr<Model> make_mapk(const MapkOptions& options, std::uint64_t seed) {
  return std::make_unique<Mapk>(options, seed);
}

}  // namespace shoal
