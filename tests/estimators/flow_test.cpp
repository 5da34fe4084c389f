#include "estimators/flow.h"

#include "estimators/group_state.h"
#include "estimators/transitions.h"
#include "tests/support/analyses.h"
#include "tests/support/catch.h"
#include "tests/support/definitions.h"
#include "tests/support/systems.h"

namespace shoal::testing {
namespace {

Column delayed(Column column, int delay) {
  std::rotate(column.symbols.begin(), column.symbols.end() - delay, column.symbols.end());
  return column;
}

}  // namespace

TEST_CASE("transfer entropy equals its definition at any history and delay") {
  const std::size_t history = GENERATE(1, 3);
  Random random(history);
  const Column source = sticky(random, 300, 3, 0.6);
  const Frame signals{source, noisy_copy(random, delayed(source, 2), 0.4)};
  const std::vector<Row> rows = reachable_rows(unbroken(signals).steps, 3);
  const auto backend = make_cpu_backend();
  const Transitions transitions(signals, rows, history, 2, *backend);
  const auto window = backend->load(transitions.frame(), {});
  for (const std::size_t delay : {1, 2}) {
    Frame lags{rows_of(signals, 3, 297)[1], rows_of(signals, 3 - delay, 297)[0]};  // The future, the source.
    std::vector<Variable> past;
    for (Row lag = 1; lag <= history; ++lag) {
      past.push_back(static_cast<Variable>(lags.size()));
      lags.push_back(rows_of(signals, 3 - lag, 297)[1]);
    }
    const auto with_past = [&](std::vector<Variable> others) {
      others.insert(others.end(), past.begin(), past.end());
      return entropy(lags, others);
    };
    const double expected = (with_past({0}) - with_past({})) - (with_past({0, 1}) - with_past({1}));
    CHECK(transitions.entropies(*window, std::vector{transitions.transfer(0, 1, delay)}).at(0) ==
          Approx(expected).epsilon(1e-8));
  }
}

TEST_CASE("no transition crosses a gap") {
  CHECK(reachable_rows(std::vector<std::uint64_t>{0, 1, 2, 3, 5, 6, 9, 10, 11}, 2) ==
        std::vector<Row>{2, 3, 8});

  // In runs of two steps, each run's first value is the source's last in the run before.
  Random random(1);
  const Column source = noise(random, 600);
  Observations window = unbroken({source, noise(random, 600)});
  for (std::size_t row = 2; row < 600; row += 2) window.frame[1].symbols[row] = source.symbols[row - 1];
  AnalysisOptions options;
  options.flow.max_delay = 1;
  CHECK(analyzed(window, options).flows.size() == 1);
  for (std::uint64_t& step : window.steps) step += step / 2;
  CHECK(analyzed(window, options).flows.empty());
}

TEST_CASE("a driving group is found, with its delay and its role") {
  const std::size_t size = GENERATE(3, 12);
  CAPTURE(size);
  Random random(size);
  const Column leader = noise(random, 1000);
  const Findings findings =
      analyzed(unbroken(joined({followers(random, leader, size, 0.2),
                                followers(random, noisy_copy(random, delayed(leader, 2), 0.4), size, 0.2),
                                followers(random, noise(random, 1000), 3, 0.2)})));
  REQUIRE(findings.flows.size() == 1);
  const Flow& flow = findings.flows.front();
  CHECK((flow.from.size() == size && flow.from.front() == 0));
  CHECK((flow.to.size() == size && flow.to.front() == size));
  CHECK(flow.delay == 2);
  CHECK(flow.d > 0.7);
  CHECK(flow.p == 0.01);
  for (const Group& group : findings.groups) {
    const Members& variables = group.subset.variables;
    CHECK(group.role ==
          (variables == flow.from ? Role::sender : (variables == flow.to ? Role::receiver : Role::none)));
  }
}

TEST_CASE("the bias is taken off") {
  Random random(2);
  const Column source = noise(random, 2000, 4);
  const Findings findings = analyzed(unbroken({source, noisy_copy(random, delayed(source, 1), 0.8)}));
  REQUIRE(findings.flows.size() == 1);
  // The copy is right with chance 0.4; the bare estimate is 0.013 higher on average.
  CHECK(findings.flows[0].te == Approx(2 + 0.4 * std::log2(0.4) + 0.6 * std::log2(0.2)).margin(0.02));
}

TEST_CASE("flow is sought between the parts of a group") {
  Random random(3);
  const Column slow = sticky(random, 1000, 2, 0.3);
  const Findings findings = analyzed(unbroken({slow, delayed(slow, 1), noise(random, 1000)}));
  CHECK(top_level(findings) == std::set<Members>{{0, 1}});
  REQUIRE(findings.flows.size() == 1);
  CHECK(findings.flows[0].from == Members{0});
  CHECK(findings.flows[0].to == Members{1});
}

TEST_CASE("the D index") {
  CHECK(d_index(0.3, 0.1) == Approx(0.5));
  CHECK(d_index(0, 0.2) == -1);
  CHECK(d_index(0, 0) == 0);
}

TEST_CASE("a rare state joins the nearest common one") {
  const Frame frame{{{0, 0, 0, 1, 1, 1, 0}, 2}, {{0, 0, 0, 1, 1, 0, 0}, 2}, {{0, 0, 0, 1, 1, 1, 1}, 2}};
  Subsets whole;
  whole.add({0, 1, 2});
  const Column joint = make_cpu_backend()->load(frame, {})->tables(whole).front().cells;
  CHECK(coarse_state(frame, {0, 1, 2}, joint, 2).symbols == std::vector<Symbol>{0, 0, 0, 1, 1, 1, 0});
  CHECK(coarse_state(frame, {0, 1, 2}, joint, 4) == joint);
}

}  // namespace shoal::testing
