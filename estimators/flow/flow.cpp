#include "estimators/flow/flow.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "estimators/flow/indirect.h"
#include "estimators/flow/transfer_entropy.h"
#include "estimators/groups/group_state.h"
#include "estimators/information/combinations.h"
#include "estimators/significance/seeds.h"

namespace shoal {
namespace {

// The ends of flows: the input's variables, then the groups. Flows are sought among siblings.
struct Ends {
  std::vector<Members> members;
  std::vector<std::vector<Variable>> families;
  std::vector<Variable> enclosing;  // The group that each is a part of, or itself.

  [[nodiscard]] double ordered_pairs() const {
    double pairs = 0;
    for (const auto& family : families) pairs += 2 * binomial(family.size(), 2);
    return pairs;
  }
};

Ends find_ends(std::size_t variables, std::span<const Group> groups) {
  Ends ends;
  std::map<Members, Variable> top_level;
  const auto add = [&](const Members& members) {
    top_level[members] = static_cast<Variable>(ends.members.size());
    ends.enclosing.push_back(top_level[members]);
    ends.members.push_back(members);
  };
  for (Variable variable = 0; variable < variables; ++variable) add({variable});
  for (const Group& group : groups) {
    std::vector<Variable>& family = ends.families.emplace_back();
    for (const Members& part : group.parts) family.push_back(top_level.extract(part).mapped());
    add(group.subset.variables);
    for (const Variable part : family) ends.enclosing[part] = ends.enclosing.back();
  }
  std::vector<Variable>& family = ends.families.emplace_back();
  for (const auto& [members, end] : top_level) family.push_back(end);
  return ends;
}

// Groups are coarsened so that a table with `axes` of them has about one cell for each row.
std::vector<Symbols> states_of(const Frame& frame, std::span<const Group> groups, double axes,
                               const FlowOptions& options, Backend& backend) {
  std::vector<Symbols> states;
  for (const Column& column : frame) states.push_back(column.symbols);
  if (groups.empty()) return states;
  const auto suited =
      static_cast<std::size_t>(std::lround(std::pow(static_cast<double>(row_count(frame)), 1 / axes)));
  const std::size_t most_states =
      options.max_states > 0 ? options.max_states : std::max<std::size_t>(suited, 4);
  Subsets subsets;
  for (const Group& group : groups) subsets.add(group.subset.variables);
  const std::vector<CountTable> tables = backend.load(frame, {})->tables(subsets);
  for (std::size_t i = 0; i < groups.size(); ++i) {
    states.push_back(coarse_state(frame, groups[i].subset.variables, tables[i].cells, most_states).symbols);
  }
  return states;
}

// Tests all pairs of siblings, at every delay, as one family.
void scan_siblings(const Ends& ends, std::size_t max_delay, BatchSize batch_size, PairScan& scan,
                   const Progress& progress) {
  const double total = ends.ordered_pairs() * static_cast<double>(max_delay);
  double done = 0;
  std::vector<PairTest> batch;
  for (const auto& family : ends.families) {
    for (const Variable to : family) {
      for (const Variable from : family) {
        for (Variable delay = 1; from != to && delay <= max_delay; ++delay)
          batch.push_back({from, to, delay});
        if (!batch_size.reached_by(batch.size())) continue;
        done += static_cast<double>(batch.size());
        scan.score(std::exchange(batch, {}));
        batch_size.grow();
        progress("testing flows", done / total);
      }
    }
  }
  scan.score(std::move(batch));
}

// Each at the strongest of its significant delays, strongest first.
std::vector<TransferLink> significant_links(PairScan& scan, double alpha) {
  std::map<std::pair<Variable, Variable>, std::map<Variable, double>> p_by_delay;
  for (const auto& [test, p] : scan.significant(alpha)) p_by_delay[{test.from, test.to}][test.delay] = p;
  std::vector<TransferLink> links;
  for (const auto& [link, delays] : p_by_delay) {
    const auto [from, to] = link;
    const std::vector<double> bits = scan.bits_by_delay(from, to);
    const auto [delay, p] =
        *std::ranges::max_element(delays, {}, [&](const auto& one) { return bits[one.first - 1]; });
    links.push_back(
        {.from = from, .to = to, .delay = delay, .te = bits[delay - 1], .p = p, .explained_by = {}});
  }
  std::ranges::stable_sort(links, std::greater{}, &TransferLink::te);
  return links;
}

}  // namespace

void add_flows(const Observations& window, const AnalysisOptions& options, const Calibration* reused,
               Backend& backend, const Progress& progress, Findings& findings) {
  const std::span<const Group> groups = findings.groups;
  const FlowOptions& flow = options.flow;
  const std::vector<Symbols> states = states_of(window.frame, groups, 3, flow, backend);
  const DelayEmbedding embedding(states, window.breaks,
                                 {.history = flow.history, .last_delay = flow.max_delay});
  if (embedding.transitions() < kFewestTransitions)
    return findings.caveats.push_back(Caveat::few_transitions);
  const Ends ends = find_ends(window.frame.size(), groups);
  const double alpha = options.structure.alpha;
  const Surrogates surrogates{.count = surrogates_for(alpha),
                              .seed = seed_for(options.seed, RandomStream::flow_surrogates)};
  PairScan scan(transfer_family(embedding), surrogates, backend);
  if (const NullDistribution* null =
          reused == nullptr ? nullptr : null_for(reused->of_flows, ends.ordered_pairs())) {
    scan.reuse(*null, alpha);
    findings.reused_a_null = true;
  }
  scan_siblings(ends, flow.max_delay, BatchSize(embedding.transitions() * surrogates.copies() * 2), scan,
                progress);
  std::vector<TransferLink> links = significant_links(scan, alpha);
  if (reused == nullptr) findings.calibration.of_flows = {{ends.ordered_pairs(), scan.max_statistics()}};
  if (flow.conditional && links.size() > 1) {
    const std::uint64_t seed = seed_for(options.seed, RandomStream::conditioning);
    explain_links(embedding, links, ends.enclosing, seed, progress);
    // Fine states screen off best, but their tables may be too thin to show it.
    const std::vector<Symbols> coarser = states_of(window.frame, groups, 5, flow, backend);
    if (coarser != states)
      explain_links(DelayEmbedding(coarser, window.breaks, embedding.lags()), links, ends.enclosing, seed,
                    progress);
  }

  for (const TransferLink& link : links) {
    if (!link.explained_by.empty()) continue;
    const double back = std::ranges::max(scan.bits_by_delay(link.to, link.from));
    findings.flows.push_back({.from = ends.members[link.from],
                              .to = ends.members[link.to],
                              .te = link.te,
                              .d = d_index(link.te, back),
                              .delay = link.delay,
                              .p = link.p});
  }
  for (Group& group : findings.groups) group.role = role_in(findings.flows, group.subset.variables);
}

double d_index(double forward, double backward) {
  return forward == backward ? 0 : (forward - backward) / (forward + backward);
}

Role role_in(std::span<const Flow> flows, const Members& variables) {
  const bool sends = std::ranges::find(flows, variables, &Flow::from) != flows.end();
  const bool receives = std::ranges::find(flows, variables, &Flow::to) != flows.end();
  if (sends) return receives ? Role::both : Role::sender;
  return receives ? Role::receiver : Role::none;
}

}  // namespace shoal
