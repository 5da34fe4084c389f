#include "app/models/catalogue.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "app/models/boolean_networks.h"
#include "app/models/drawn_cases.h"
#include "app/models/mapk.h"
#include "app/models/plant.h"
#include "app/models/reactor.h"
#include "config/settings.h"

namespace shoal {
namespace {

using Kind = Parameter::Kind;

std::size_t whole(const ParameterValues& values, const std::string& name) {
  return static_cast<std::size_t>(values.at(name));
}

std::vector<CatalogueEntry> write_catalogue() {
  const auto steps = [](double usual, const char* help = "Snapshots in a run") {
    return Parameter{"steps", help, Kind::whole, usual, 1, 1'000'000};
  };
  const auto interval = [](double usual) {
    return Parameter{"interval", "Simulated seconds between snapshots", Kind::real, usual, 0.01, 1000};
  };
  const Parameter dependence{"dependence", "Chance that a clique follows the one before", Kind::real};
  const Parameter coins{"coins", "Random nodes after the cliques", Kind::whole, 6, 0, 4000};
  return {
      {"plant",
       "The demo's power plant, healthy and faulty by turns",
       {},
       [](const ParameterValues& /*values*/, std::uint64_t seed) -> std::unique_ptr<Model> {
         return std::make_unique<Plant>(seed);
       }},
      {"boolean",
       "Five Boolean networks of 12 nodes, in short runs from random starts",
       {{"case", "Which network", Kind::whole, 1, 1, 5}, steps(4)},
       [](const ParameterValues& values, std::uint64_t seed) {
         return make_boolean_network(static_cast<int>(values.at("case")), whole(values, "steps"), seed);
       }},
      {"leader-followers",
       "A group that follows its leader, and outsiders that copy it",
       {{"noise", "Chance that a follower tosses a coin instead", Kind::real, 0.2},
        {"copy", "Chance that an outsider copies a member", Kind::real, 0.25},
        {"group", "Members, with the leader", Kind::whole, 5, 2, 2000},
        {"outsiders", "Other variables", Kind::whole, 5, 0, 2000}},
       [](const ParameterValues& values, std::uint64_t seed) {
         return make_leader_followers(whole(values, "group"), whole(values, "outsiders"), values.at("noise"),
                                      values.at("copy"), seed);
       }},
      {"two-cliques",
       "Two XOR triples among random nodes; the second may copy the first",
       {dependence, coins},
       [](const ParameterValues& values, std::uint64_t seed) {
         return make_two_cliques(values.at("dependence"), whole(values, "coins"), seed);
       }},
      {"clique-chain",
       "Three XOR triples among random nodes; each may depend on the one before",
       {dependence, coins},
       [](const ParameterValues& values, std::uint64_t seed) {
         return make_clique_chain(values.at("dependence"), whole(values, "coins"), seed);
       }},
      {"cell-cycle",
       "The mammalian cell cycle as a Boolean network, perturbed from its attractor",
       {{"cycd", "Turn on Cyclin D, so that the cell cycles instead of resting"},
        {"flips", "Nodes flipped at the start of a run", Kind::whole, 1, 0, 9},
        steps(7)},
       [](const ParameterValues& values, std::uint64_t seed) {
         return make_cell_cycle(values.at("cycd") != 0, whole(values, "flips"), whole(values, "steps"), seed);
       }},
      {"mapk",
       "The MAPK cascade, perturbed kinase by kinase; read it with coding.method=trend",
       {{"feedback", "Add the two feedback loops, which make it oscillate"},
        {"continuous",
         "One trajectory, as in the thesis, in which each kinase relaxes before the next is dosed"},
        {"dose", "The most that is added to a kinase, as a share of its layer", Kind::real, 0.2},
        steps(50),
        interval(10)},
       [](const ParameterValues& values, std::uint64_t seed) {
         return make_mapk({.feedback = values.at("feedback") != 0,
                           .continuous = values.at("continuous") != 0,
                           .dose = values.at("dose"),
                           .steps = whole(values, "steps"),
                           .interval = values.at("interval")},
                          seed);
       }},
      {"reactor",
       "Catalytic reactions in a flow reactor whose feeds are cut in turn; read it with coding.method=trend",
       {{"cut", "What a feed is divided by", Kind::real, 100, 1, 1'000'000},
        steps(25, "Snapshots with a feed cut, and again with it restored"),
        interval(10)},
       [](const ParameterValues& values, std::uint64_t seed) {
         return make_reactor({values.at("cut"), whole(values, "steps"), values.at("interval")}, seed);
       }},
  };
}

}  // namespace

const std::vector<CatalogueEntry>& model_catalogue() {
  static const std::vector<CatalogueEntry> catalogue = write_catalogue();
  return catalogue;
}

std::unique_ptr<Model> make_model(std::string_view name, ParameterValues given, std::uint64_t seed) {
  const auto entry = std::ranges::find(model_catalogue(), name, &CatalogueEntry::name);
  if (entry == model_catalogue().end()) {
    std::string names;
    for (const CatalogueEntry& other : model_catalogue()) names += (names.empty() ? "" : ", ") + other.name;
    throw SettingsError("MODEL: expected one of " + names);
  }
  for (const Parameter& parameter : entry->parameters) {
    const double value = given.try_emplace(parameter.name, parameter.usual).first->second;
    const bool real = parameter.kind == Kind::real;
    if (value >= parameter.least && value <= parameter.most && (real || value == std::floor(value))) continue;
    throw SettingsError(fmt::format("--{}: expected a {}number from {} to {}", parameter.name,
                                    real ? "" : "whole ", parameter.least, parameter.most));
  }
  return entry->make(given, seed);
}

}  // namespace shoal
