#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "app/models/catalogue.h"
#include "tests/support/catch.h"

namespace shoal {
namespace {

using State = std::map<std::string, double, std::less<>>;

std::vector<State> states_of(std::string_view name, const ParameterValues& parameters, std::size_t count) {
  const auto model = make_model(name, parameters, 1);
  std::vector<State> states(count);
  for (State& state : states) {
    for (const auto& [variable, value] : model->next().readings) {
      const int* bit = std::get_if<int>(&value);
      state.emplace(variable, bit != nullptr ? *bit : std::get<double>(value));
    }
  }
  return states;
}

TEST_CASE("every model repeats itself for one seed, and not for another") {
  for (const CatalogueEntry& entry : model_catalogue()) {
    const auto text = [&](std::uint64_t seed) {
      const auto model = make_model(entry.name, {}, seed);
      std::string lines;
      for (int row = 0; row < 120; ++row) lines += csv_row(model->next());
      return lines;
    };
    INFO(entry.name);
    CHECK(text(1) == text(1));
    CHECK(text(1) != text(2));
  }
}

TEST_CASE("the Boolean networks follow table 4.1") {
  for (const double number : {1, 2, 3, 4, 5}) {
    const std::vector<State> states = states_of("boolean", {{"case", number}, {"steps", 2}}, 200);
    for (std::size_t row = 0; row < states.size(); row += 2) {
      const auto old = [&](const char* name) { return static_cast<int>(states[row].at(name)); };
      const auto [n3, n4, n5, n7] = std::array{old("N03"), old("N04"), old("N05"), old("N07")};
      const auto [n8, n9, n10] = std::array{old("N08"), old("N09"), old("N10")};
      std::map<std::string, int> expected{{"N03", n4 ^ n5},  {"N04", n3 ^ n5},  {"N05", n3 ^ n4},
                                          {"N08", n9 ^ n10}, {"N09", n8 ^ n10}, {"N10", n8 ^ n9}};
      if (number == 2 || number == 3) expected["N08"] &= n5;
      if (number == 3) expected["N03"] &= n10;
      if (number >= 4) expected["N06"] = n5 ^ n8;
      if (number == 5) expected["N07"] = 1 - (n5 ^ n8);
      if (number == 4) {
        expected["N07"] = n7 + n8 + n9 + n10 >= 2;
        expected["N08"] = n3 ^ n5;
        expected["N09"] = n4 + n5 + n7 + n8 <= 2;
        expected["N10"] = old("N06") & (n5 ^ n9);
      }
      for (const auto& [name, value] : expected) REQUIRE(states[row + 1].at(name) == value);
    }
  }
}

TEST_CASE("the cell rests with Rb, p27 and Cdh1 on, and Cyclin D makes it cycle in seven steps") {
  for (const State& state : states_of("cell-cycle", {{"flips", 0}}, 14)) {
    for (const auto& [name, value] : state) CHECK(value == (name == "Rb" || name == "p27" || name == "Cdh1"));
  }
  const std::vector<State> cycle = states_of("cell-cycle", {{"cycd", 1}, {"flips", 0}, {"steps", 8}}, 8);
  CHECK(std::set(cycle.begin(), cycle.end()).size() == 7);
  CHECK(cycle.front() == cycle.back());
}

TEST_CASE("the cascade settles where its rates balance, and feedback makes it oscillate") {
  const auto swing = [](const std::vector<State>& states) {
    const auto output = [](const State& state) { return state.at("MK_PP"); };
    const auto [low, high] = std::ranges::minmax(states, {}, output);
    return output(high) - output(low);
  };
  const std::vector<State> plain = states_of("mapk", {{"dose", 0}}, 50);
  CHECK(swing(plain) < 1e-6);
  const double bare = plain[0].at("M3K");
  const double active = plain[0].at("M3K_P");
  CHECK(6 * bare / (15 + bare) == Approx(10 * active / (100 + active)));

  const std::vector<State> looped = states_of("mapk", {{"dose", 0}, {"feedback", 1}}, 50);
  CHECK(swing(looped) > 500);
  for (const State& state : looped)
    CHECK(state.at("MK") + state.at("MK_P") + state.at("MK_PP") == Approx(1000));
}

TEST_CASE("the reactor washes a food out at the rate of its outflow") {
  // AC is only ever turned into CBAC, so their sum follows the feed, whatever the reactions do.
  std::vector<double> sums;
  for (const State& state : states_of("reactor", {}, 750)) sums.push_back(state.at("AC") + state.at("CBAC"));
  const auto lowest = static_cast<std::size_t>(std::ranges::min_element(sums) - sums.begin());
  REQUIRE(lowest % 50 == 25);
  for (std::size_t step = 0; step <= 25; ++step) {
    CHECK(sums[lowest - 25 + step] ==
          Approx(0.01 + 0.99 * std::exp(-0.2 * static_cast<double>(step))).epsilon(1e-7));
  }
}

}  // namespace
}  // namespace shoal
