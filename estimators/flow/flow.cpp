#include "estimators/flow/flow.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <utility>

#include "estimators/flow/indirect.h"
#include "estimators/flow/transitions.h"
#include "estimators/groups/group_state.h"
#include "estimators/groups/search_plan.h"
#include "estimators/information/combinations.h"
#include "estimators/significance/familywise_test.h"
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

class FlowSearch {
 public:
  FlowSearch(const Timeline& timeline, const AnalysisOptions& options, const NullDistribution* borrowed,
             Backend& backend)
      : rows_(timeline.transitions()),
        max_delay_(static_cast<Variable>(options.flow.max_delay)),
        alpha_(options.structure.alpha),
        surrogates_{surrogates_for(alpha_), seed_for(options.seed, RandomStream::flow_surrogates)},
        transitions_(timeline, 0, timeline.signals(), surrogates_, backend) {
    if (borrowed == nullptr) return;
    test_.start_from(*borrowed, alpha_);
    screen_.emplace(timeline, 0, timeline.signals(), screening(surrogates_), backend);
  }

  // Tests all pairs and delays as one family.
  std::vector<TransferLink> run(const Ends& ends, const Progress& progress) {
    const double total = ends.ordered_pairs() * max_delay_;
    double done = 0;
    BatchSize batch_size(rows_ * surrogates_.copies() * 2);
    for (const auto& family : ends.families) {
      for (const Variable to : family) {
        for (const Variable from : family) {
          for (Variable delay = 1; from != to && delay <= max_delay_; ++delay)
            batch_.push_back({from, to, delay});
          if (!batch_size.reached_by(batch_.size())) continue;
          done += static_cast<double>(batch_.size());
          score_batch();
          batch_size.grow();
          progress("testing flows", done / total);
        }
      }
    }
    score_batch();
    return significant_links();
  }

  [[nodiscard]] std::vector<double> max_statistics() const { return test_.max_statistics(); }

  // For each delay, the estimate less its surrogates' mean, and at least 0.
  [[nodiscard]] std::vector<double> corrected(Variable from, Variable to) const {
    std::vector<Pair> pairs;
    for (Variable delay = 1; delay <= max_delay_; ++delay)
      pairs.push_back(transitions_.pair(from, to, delay));
    const std::vector<Sum> information = transitions_.counts().information(pairs);
    std::vector<double> by_delay;
    for (std::size_t first = 0; first < information.size(); first += surrogates_.copies())
      by_delay.push_back(corrected_bits(std::span(information).subspan(first, surrogates_.copies()), rows_));
    return by_delay;
  }

 private:
  struct Test {
    Variable from;
    Variable to;
    Variable delay;
  };

  [[nodiscard]] std::vector<Hit> scan(const Transitions& held, std::span<const double> cutoffs) const {
    std::vector<Transfer> transfers;
    transfers.reserve(batch_.size());
    for (const Test& test : batch_)
      transfers.push_back(held.counts().transfer(held.pair(test.from, test.to, test.delay)));
    return held.counts().window().scan_transfers(transfers, cutoffs);
  }

  void score_batch() {
    if (screen_) {
      std::vector<Test> passed;
      for (const Hit& hit : scan(*screen_, screening_cutoffs(test_.cutoffs().front())))
        passed.push_back(batch_[hit.item]);
      batch_ = std::move(passed);
    }
    for (const Hit& hit : scan(transitions_, test_.cutoffs())) {
      const Test& test = batch_[hit.item];
      test_.add(hit.copy, hit.z, {test.from, test.to, test.delay});
    }
    test_.raise_cutoffs();
    batch_.clear();
  }

  std::vector<TransferLink> significant_links() {
    std::map<std::pair<Variable, Variable>, std::map<Variable, double>> p_by_delay;
    for (const auto& [peak, p] : test_.significant(alpha_)) {
      p_by_delay[{peak->members[0], peak->members[1]}][peak->members[2]] = p;
    }
    std::vector<TransferLink> links;
    for (const auto& [link, delays] : p_by_delay) {
      const auto [from, to] = link;
      const std::vector<double> forward = corrected(from, to);
      const auto [delay, p] =
          *std::ranges::max_element(delays, {}, [&](const auto& one) { return forward[one.first - 1]; });
      links.push_back({from, to, delay, forward[delay - 1], p, {}});
    }
    std::ranges::stable_sort(links, std::greater{}, &TransferLink::te);
    return links;
  }

  std::size_t rows_;
  Variable max_delay_;
  double alpha_;
  Surrogates surrogates_;
  Transitions transitions_;
  std::optional<Transitions> screen_;  // With few surrogates, where the bar is borrowed.
  FamilywiseTest test_{surrogates_.copies(), SIZE_MAX};
  std::vector<Test> batch_;
};

}  // namespace

void add_flows(const Observations& window, const AnalysisOptions& options, const Calibration* borrowed,
               Backend& backend, const Progress& progress, Findings& findings) {
  const std::span<const Group> groups = findings.groups;
  const FlowOptions& flow = options.flow;
  const std::vector<Symbols> states = states_of(window.frame, groups, 3, flow, backend);
  const Timeline timeline(states, window.breaks,
                          {.history = flow.history, .last_delay = flow.max_delay, .given = {}});
  if (timeline.transitions() < kFewestTransitions) return findings.caveats.push_back(Caveat::few_transitions);
  const Ends ends = find_ends(window.frame.size(), groups);
  const NullDistribution* bar =
      borrowed == nullptr ? nullptr : null_for(borrowed->of_flows, ends.ordered_pairs());
  findings.reused_a_null = findings.reused_a_null || bar != nullptr;
  FlowSearch search(timeline, options, bar, backend);
  std::vector<TransferLink> links = search.run(ends, progress);
  if (borrowed == nullptr) findings.calibration.of_flows = {{ends.ordered_pairs(), search.max_statistics()}};
  if (flow.conditional && links.size() > 1) {
    const std::uint64_t seed = seed_for(options.seed, RandomStream::conditioning);
    explain_links(timeline, links, ends.enclosing, seed, progress);
    // Fine states screen off best, but their tables may be too thin to show it.
    const std::vector<Symbols> coarser = states_of(window.frame, groups, 5, flow, backend);
    if (coarser != states)
      explain_links(Timeline(coarser, window.breaks, timeline.embedding()), links, ends.enclosing, seed,
                    progress);
  }

  for (const TransferLink& link : links) {
    if (!link.explained_by.empty()) continue;
    const double back = std::ranges::max(search.corrected(link.to, link.from));
    findings.flows.push_back({ends.members[link.from], ends.members[link.to], link.te, d_index(link.te, back),
                              link.delay, link.p});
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
