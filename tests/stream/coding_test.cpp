#include "stream/coding/encoder.h"

#include <algorithm>
#include <functional>
#include <random>
#include <set>

#include "stream/coding/missing.h"
#include "tests/support/catch.h"

namespace shoal {
namespace {

Signal signal_of(const std::vector<double>& numbers) {
  Signal signal;
  for (const double number : numbers) signal.values.push_back(Value::number(number));
  return signal;
}

// x' = memory * x + noise, about `mean`.
Signal autoregressive(double memory, unsigned seed, double mean = 0, std::size_t rows = 900) {
  std::mt19937 random(seed);
  std::normal_distribution<double> noise;
  std::vector<double> numbers(rows);
  double x = 0;
  for (double& number : numbers) number = mean + (x = memory * x + noise(random));
  return signal_of(numbers);
}

Signal generated(std::size_t rows, const std::function<Value(std::size_t)>& value) {
  Signal signal;
  for (std::size_t row = 0; row < rows; ++row) signal.values.push_back(value(row));
  return signal;
}

Signal cycling(std::size_t distinct) {
  return generated(300,
                   [=](std::size_t row) { return Value::number(static_cast<double>(row * 7 % distinct)); });
}

struct Coder {
  CodingRule rule;
  Encoder encoder;
  bool ordered = true;

  CodedSignal operator()(Signal signal) {
    drop_stand_ins(signal, rule.method);
    return encoder.fit(signal, {}, rule, ordered);
  }
  Method method_for(const Signal& signal) { return (*this)(signal), encoder.method; }
};

Coder coder(Method method = Method::automatic) { return {.rule = {.method = method}, .encoder = {}}; }

TEST_CASE("bins are equally filled, keep ties together, and never hide a second value") {
  CHECK(equal_bins(std::vector<double>{6, 5, 4, 3, 2, 1}, 3) == Edges{2.5, 4.5});
  CHECK(equal_bins(std::vector<double>{0, 0, 0, 0, 0, 0, 1, 2, 3, 4}, 3) == Edges{0.5, 2.5});
  CHECK(equal_bins(std::vector<double>{1, 9, 9, 9, 9, 9, 9, 9}, 3) == Edges{5});
  CHECK(equal_bins(std::vector<double>{-1, 0, 0, 0, 0, 0, 0, 0, 1}, 3) == Edges{-0.5, 0.5});
  CHECK(equal_bins(std::vector<double>{4, 4, NAN}, 3).empty());

  std::mt19937 random(1);
  for (int trial = 0; trial < 300; ++trial) {
    std::vector<double> values(1 + random() % 40);
    for (double& value : values) value = static_cast<double>(random() % (1 + random() % 12));
    const std::size_t bins = 2 + random() % 5;
    const Edges edges = equal_bins(values, bins);
    const Symbols symbols = apply_bins(values, edges);
    CHECK(edges.size() < bins);
    CHECK(std::set(symbols.begin(), symbols.end()).size() == edges.size() + 1);
    CHECK(edges.empty() == (std::set(values.begin(), values.end()).size() == 1));
  }
}

TEST_CASE("symbols are ranks among the window's values, however many there are") {
  CHECK(coder(Method::symbols)(signal_of({7, -3, NAN, 7, 0.5})).symbols == Symbols{2, 0, kAbsent, 2, 1});
  for (const std::size_t distinct : {32U, 33U, 100U}) {
    const Symbols symbols = coder(Method::symbols)(cycling(distinct)).symbols;
    for (std::size_t row = 0; row < symbols.size(); ++row) REQUIRE(symbols[row] == row * 7 % distinct);
  }
}

TEST_CASE("auto takes few values as symbols, slow signals by change, and others by level") {
  CHECK(coder().method_for(cycling(8)) == Method::symbols);
  CHECK(coder().method_for(cycling(9)) == Method::quantile);
  CHECK(coder().method_for(autoregressive(0.6, 1)) == Method::quantile);
  CHECK(coder().method_for(autoregressive(0.95, 1, 1e9)) == Method::change);
  Coder unordered = coder();
  unordered.ordered = false;
  CHECK(unordered.method_for(autoregressive(0.95, 1)) == Method::quantile);
  const Symbols thirds = coder()(autoregressive(0, 1)).symbols;
  for (const Symbol symbol : {0U, 1U, 2U}) CHECK(std::ranges::count(thirds, symbol) == 300);
}

TEST_CASE("the first snapshot has no change, and a later window uses the snapshot before it") {
  Signal signal = signal_of({10, 15, 15, 10, 10.1, 5});
  CHECK(coder(Method::trend)(signal).symbols == Symbols{1, 2, 1, 0, 1, 0});
  signal.earlier = Value::number(0);
  CHECK(coder(Method::trend)(signal).symbols.front() == 2);
  signal.earlier = Value();
  CHECK(coder(Method::trend)(signal).symbols.front() == kAbsent);
  Coder exact = coder(Method::trend);
  exact.rule.dead_band = 0;
  CHECK(exact(signal_of({10, 15, 15, 10, 10.1, NAN, 5})).symbols == Symbols{1, 2, 1, 0, 2, kAbsent, kAbsent});
}

TEST_CASE("what cannot be analysed is set aside with the reason") {
  const auto why = [](const std::function<Value(std::size_t)>& value) {
    return coder()(generated(200, value)).unusable;
  };
  CHECK(why([](std::size_t) { return Value::text("north"); }) == Unusable::constant);
  CHECK(why([](std::size_t row) { return Value::text(std::to_string(row) + "x"); }) == Unusable::identifier);
  CHECK_FALSE(why([](std::size_t row) { return Value::text(std::to_string(row % 40) + "x"); }));
  CHECK(why([](std::size_t row) { return row < 99 ? Value::number(row % 2) : Value(); }) ==
        Unusable::mostly_missing);
  // Its differences are 0.1 give or take float noise.
  CHECK(why([](std::size_t row) { return Value::number(1.7e9 + 0.1 * row); }) == Unusable::steady_change);
  CHECK(why([](std::size_t row) { return Value::number(0.1 * row); }) == Unusable::steady_change);
}

TEST_CASE("a text among numbers is missing, and counted") {
  Signal signal = autoregressive(0, 1);
  signal.values[5] = Value::text("ERR");
  CHECK(coder()(signal).symbols[5] == kAbsent);
  drop_stand_ins(signal, Method::automatic);
  CHECK(signal.stand_ins == 1);
}

TEST_CASE("a sensor that changes its type is read as what it mostly is") {
  const Signal numbers = autoregressive(0, 1);
  const auto symbols_with = [&](std::size_t texts) {
    return coder()(generated(900,
                             [&](std::size_t row) {
                               return row < texts ? Value::text(row % 2 == 0 ? "on" : "off")
                                                  : numbers.values[row];
                             }))
        .symbols;
  };
  CHECK(std::ranges::count(symbols_with(400), kAbsent) == 400);
  CHECK(std::ranges::count(symbols_with(600), kAbsent) == 300);
  const auto flag = [](std::size_t row) { return row == 3 ? Value::text("ERR") : Value::number(row % 2); };
  CHECK(coder()(generated(6, flag)).symbols == Symbols{0, 1, 0, kAbsent, 0, 1});
}

TEST_CASE("a sensor on a slow clock keeps its last change between reports") {
  const Signal walk = autoregressive(1, 2);
  Coder code = coder();
  const Symbols symbols = code(generated(900, [&](std::size_t row) { return walk.values[row / 5]; })).symbols;
  CHECK(code.encoder.period == 5);
  CHECK(std::ranges::count(symbols, kAbsent) == 0);
  for (std::size_t row = 0; row < symbols.size(); ++row) REQUIRE(symbols[row] == symbols[row / 5 * 5]);

  code(generated(900, [&](std::size_t row) { return walk.values[(row + (row > 400 ? 1 : 0)) / 5]; }));
  CHECK(code.encoder.period == 5);
  code(walk);
  CHECK(code.encoder.period == 1);
}

TEST_CASE("a coding stays fixed until it is clearly wrong") {
  Coder code = coder();
  code(autoregressive(0, 1));
  const Encoder first = code.encoder;
  code(autoregressive(0, 2, 0.2));
  CHECK(code.encoder == first);
  code(autoregressive(0, 3, 50));
  CHECK(code.encoder.edges.front() > 49);

  CHECK(code.method_for(autoregressive(0.85, 4, 0, 5000)) == Method::quantile);
  CHECK(code.method_for(autoregressive(0.98, 4)) == Method::change);
  CHECK(code.method_for(autoregressive(0.7, 4, 0, 5000)) == Method::change);
  CHECK(code.method_for(autoregressive(0.3, 4)) == Method::quantile);

  CHECK(code.method_for(cycling(6)) == Method::quantile);
  CHECK(code.method_for(cycling(4)) == Method::symbols);
  CHECK(code.method_for(cycling(16)) == Method::symbols);
  CHECK(code.method_for(cycling(17)) == Method::quantile);
}

TEST_CASE("a signal that starts out constant is coded once it varies") {
  Coder code = coder();
  CHECK(code(cycling(1)).unusable == Unusable::constant);
  CHECK(code.method_for(cycling(12)) == Method::quantile);
}

}  // namespace
}  // namespace shoal
