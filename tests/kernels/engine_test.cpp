#include "kernels/engine.h"

#include "tests/support/backends.h"
#include "tests/support/catch.h"

namespace shoal::testing {
namespace {

constexpr double kMuchWork = 1e15;

// Counts one row wrongly.
class Miscounting final : public Backend {
 public:
  [[nodiscard]] std::string_view name() const override { return "cuda"; }
  [[nodiscard]] std::string describe() const override { return "miscounting"; }
  std::unique_ptr<LoadedFrame> load(const Frame& frame, const Surrogates& surrogates) override {
    Frame wrong = frame;
    wrong[0].symbols[0] = wrong[0].symbols[0] == 0 ? 1 : 0;
    return honest_->load(wrong, surrogates);
  }
  [[nodiscard]] std::size_t lattice_capacity(std::size_t host_bytes) const override { return host_bytes; }
  std::unique_ptr<Lattice> make_lattice(std::size_t variables) override {
    return honest_->make_lattice(variables);
  }

 private:
  std::unique_ptr<Backend> honest_ = make_cpu_backend();
};

std::unique_ptr<Backend> miscounting() { return std::make_unique<Miscounting>(); }
std::unique_ptr<Backend> no_device() { throw DeviceError("no GPU here"); }

struct Fixture {
  Fixture() { fail_emulated_launches_after(-1); }
  ~Fixture() { fail_emulated_launches_after(-1); }

  EngineOptions options(BackendChoice choice) {
    return {choice, 1U << 20U, [this](const std::string& reason) { fallbacks.push_back(reason); }};
  }
  static void count(Backend& backend) { backend.load({{{0, 1, 1}, 2}}, {}); }

  std::vector<std::string> fallbacks;
};

}  // namespace

TEST_CASE("every back end passes the check against the CPU") {
  const std::string name = GENERATE(from_range(backend_names()));
  CAPTURE(name);
  CHECK_NOTHROW(check_against(*make_cpu_backend(), *open_backend(name)));
}

TEST_CASE_METHOD(Fixture, "auto gives only large jobs to the GPU") {
  Engine engine(options(BackendChoice::automatic), make_emulated_backend);
  CHECK(engine.run(1000, count) == "cpu");
  CHECK(engine.run(kMuchWork, count) == "cuda");
  CHECK(engine.run(1000, count) == "cpu");
  CHECK(fallbacks.empty());
}

TEST_CASE_METHOD(Fixture, "auto without a GPU uses the CPU and reports no fault") {
  Engine engine(options(BackendChoice::automatic), no_device);
  CHECK(engine.run(kMuchWork, count) == "cpu");
  CHECK(fallbacks.empty());
}

TEST_CASE_METHOD(Fixture, "auto never uses a GPU that disagrees with the CPU") {
  Engine engine(options(BackendChoice::automatic), miscounting);
  CHECK(engine.run(kMuchWork, count) == "cpu");
  CHECK(engine.run(kMuchWork, count) == "cpu");
  REQUIRE(fallbacks.size() == 1);
  CHECK_THAT(fallbacks[0], ContainsSubstring("disagrees with the CPU"));
}

TEST_CASE_METHOD(Fixture, "auto redoes a failed job on the CPU, and gives up on a GPU that keeps failing") {
  Engine engine(options(BackendChoice::automatic), make_emulated_backend);
  CHECK(engine.run(kMuchWork, count) == "cuda");
  fail_emulated_launches_after(0);
  for (int i = 0; i < 5; ++i) CHECK(engine.run(kMuchWork, count) == "cpu");
  CHECK(fallbacks == std::vector<std::string>(3, "the emulated device failed"));
}

TEST_CASE_METHOD(Fixture, "cuda fails instead of falling back") {
  CHECK_THROWS_WITH(Engine(options(BackendChoice::cuda), no_device), "no GPU here");
  CHECK_THROWS_WITH(Engine(options(BackendChoice::cuda), miscounting), ContainsSubstring("disagrees"));
  Engine engine(options(BackendChoice::cuda), make_emulated_backend);
  CHECK(engine.run(1, count) == "cuda");
  fail_emulated_launches_after(0);
  CHECK_THROWS_AS(engine.run(1, count), DeviceError);
}

TEST_CASE_METHOD(Fixture, "cpu never opens the GPU") {
  Engine engine(options(BackendChoice::cpu), miscounting);
  CHECK(engine.run(kMuchWork, count) == "cpu");
  CHECK(fallbacks.empty());
}

}  // namespace shoal::testing
