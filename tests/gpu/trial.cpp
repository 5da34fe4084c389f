// Verifies and times the CUDA kernels, with no library but CUDA's own.

#include <chrono>
#include <cmath>
#include <iomanip>
#include <iostream>
#include <string>
#include <string_view>

#include "estimators/information/combinations.h"
#include "kernels/engine.h"
#include "tests/support/backends.h"
#include "tests/support/definitions.h"
#include "tests/support/systems.h"

namespace shoal::testing {
namespace {

constexpr Surrogates kSurrogates{.count = 99, .seed = 1};

struct Sizes {
  std::size_t rows;
  std::size_t narrow;  // Variables whose every subset is ranked.
  std::size_t wide;    // Variables whose pairs and triples are tested.
};

template <class Job>
void timed(const std::string& name, const Job& job) {
  const auto start = std::chrono::steady_clock::now();
  job();
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  std::cout << std::fixed << std::setprecision(3) << std::setw(9) << taken.count() << " s  " << name << '\n';
}

void require_defined(const Frame& frame, const std::vector<Variable>& subset, Sum sum) {
  const std::size_t rows = row_count(frame);
  if (std::abs(to_bits(static_cast<double>(n_log_n(rows) - sum), rows) - entropy(frame, subset)) > 1e-9)
    throw DeviceError("an entropy differs from its definition");
}

// By RI's definition, the best must come in order, and ahead of any other subset.
void require_in_order(const Frame& frame, const std::vector<RankedMask>& best, std::span<const Mask> others) {
  const auto ri = [&](Mask mask) {
    return integration(frame, members_of(mask)) / testing::exchange(frame, members_of(mask));
  };
  double lowest = HUGE_VAL;
  bool in_order = !best.empty();
  for (const RankedMask& ranked : best) {
    in_order = in_order && ri(ranked.mask) <= lowest + 1e-6;
    lowest = ri(ranked.mask);
  }
  for (const Mask mask : others) {
    const bool is_ranked = count_bits(mask) > 1 && count_bits(mask) < frame.size();
    if (is_ranked && std::ranges::count(best, mask, &RankedMask::mask) == 0)
      in_order = in_order && ri(mask) <= lowest + 1e-6;
  }
  if (!in_order) throw DeviceError("the ranking differs from its definition");
}

void try_every_subset(Backend& backend, const Sizes& sizes, double noise, const std::string& kind) {
  constexpr Row kHop = 10;
  Random random(1);
  const Frame all = grouped(random, sizes.narrow, sizes.rows + kHop, 3, noise);
  const auto lattice = backend.make_lattice(all.size());
  for (const Row first : {Row{0}, kHop}) {
    const Frame frame = rows_of(all, first, sizes.rows);
    std::vector<RankedMask> best;
    timed("every subset of " + std::to_string(all.size()) + " " + kind + (first > 0 ? ", slid by 10" : ""),
          [&] {
            lattice->update(frame, ignore_progress);
            best = lattice->best({Index::ri, 10, std::vector<Baseline>(frame.size()), {}});
          });
    std::vector<Mask> masks(200);
    for (Mask& mask : masks) mask = random.below(1U << all.size()) & random.below(1U << all.size());
    const std::vector<Sum> sums = lattice->sums(masks);
    for (std::size_t i = 0; i < masks.size(); ++i) require_defined(frame, members_of(masks[i]), sums[i]);
    require_in_order(frame, best, masks);
  }
}

void try_surrogate_scan(Backend& backend, const Sizes& sizes) {
  Random random(2);
  const Frame frame =
      joined({parity(random, sizes.rows, 3), grouped(random, sizes.wide - 3, sizes.rows, 3, 1)});
  std::vector<Variable> all(frame.size());
  std::iota(all.begin(), all.end(), 0);
  const std::vector<double> cutoffs(kSurrogates.copies(), 10);
  std::vector<std::vector<Variable>> found;
  timed("every pair and triple of " + std::to_string(all.size()) + ", with 99 surrogates", [&] {
    const auto loaded = backend.load(frame, kSurrogates);
    BatchSize batch_size(sizes.rows * kSurrogates.copies());
    Subsets batch;
    const auto scan = [&] {
      for (const Hit& hit : loaded->scan_splits(batch, 3, cutoffs))
        found.emplace_back(batch[hit.item].begin(), batch[hit.item].end());
      batch.clear();
      batch_size.grow();
    };
    for (std::size_t size = 1; size <= 3; ++size, scan()) {
      for_each_combination({}, all, size, [&](std::span<const Variable> subset) {
        batch.add(subset);
        if (batch_size.reached_by(batch.size())) scan();
      });
    }
  });
  if (found != std::vector<std::vector<Variable>>{{0, 1, 2}})
    throw DeviceError("the scan did not find just the planted triple");
}

void try_all(Backend& backend, const Sizes& sizes) {
  std::cout << backend.describe() << ", " << sizes.rows << " rows of three symbols\n";
  try_every_subset(backend, sizes, 1, "independent variables");
  try_every_subset(backend, sizes, 0.1, "strongly tied variables");
  try_surrogate_scan(backend, sizes);
  std::cout << "Every check passed.\n";
}

}  // namespace
}  // namespace shoal::testing

int main(int argc, char** argv) try {
  using namespace shoal;
  const auto emulated = testing::make_emulated_backend();
  if (argc == 2 && std::string_view(argv[1]) == "--emulated") {
    testing::try_all(*emulated, {.rows = 300, .narrow = 10, .wide = 12});
    return 0;
  }
  if (argc > 1) throw std::invalid_argument("the only argument is --emulated");
  // The tests hold the emulation to the CPU's bits.
  const auto gpu = make_cuda_backend();
  check_against(*emulated, *gpu);
  testing::try_all(*gpu, {.rows = 1000, .narrow = 30, .wide = 500});
  return 0;
} catch (const std::exception& error) {
  std::cerr << "gpu_trial: " << error.what() << '\n';
  return 1;
}
