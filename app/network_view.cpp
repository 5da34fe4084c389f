#include "app/network_view.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "app/report_view.h"
#include "stream/report/graph.h"

namespace shoal {
namespace {

using Align = Table::Align;
constexpr std::size_t kMostShown = 25;

std::string shown(double figure) {
  if (std::isnan(figure)) return "–";
  return fmt::format("{:.3f}", figure);
}

std::string percent(double share) { return std::isnan(share) ? "–" : fmt::format("{:.0f}%", 100 * share); }

// `sign` is 1 where larger is stronger.
std::string links_section(const Graph& graph, double sign, const Style& style) {
  std::vector<const Graph::Edge*> links;
  for (const Graph::Edge& edge : graph.edges) {
    if (edge.linked) links.push_back(&edge);
  }
  std::ranges::stable_sort(links, {}, [&](const Graph::Edge* edge) { return -sign * edge->figures.front(); });
  std::vector<Table::Heading> headings{{"", Align::left}, {""}, {"", Align::left}};
  for (const std::string_view figure : graph.edge_figures) headings.push_back({std::string(figure)});
  Table table(headings);
  for (const Graph::Edge* link : std::span(links).first(std::min(links.size(), kMostShown))) {
    std::vector<std::string> cells{printable(graph.nodes[link->from].name), link->directed ? "→" : "—",
                                   printable(graph.nodes[link->to].name)};
    for (std::size_t i = 0; i < link->figures.size(); ++i) {
      const std::string_view name = graph.edge_figures[i];
      const bool whole =
          (name == "rows" || name == "bins" || name == "delay") && !std::isnan(link->figures[i]);
      cells.push_back(whole ? with_commas(static_cast<std::uint64_t>(link->figures[i]))
                            : shown(link->figures[i]));
    }
    table.add(std::move(cells));
  }
  std::string body = links.empty() ? paragraph("None found.", style) : table.draw(style);
  if (links.size() > kMostShown) {
    body += style.dim(paragraph(
        fmt::format("And {} more; --format csv lists every pair.", with_commas(links.size() - kMostShown)),
        style));
  }
  return section("Links", body, style);
}

std::string notes_section(const std::vector<std::string>& notes, const Style& style) {
  std::string body;
  for (const std::string& note : notes) body += style.yellow(paragraph(note, style));
  return (notes.empty() ? "" : section("Notes", body, style)) + '\n';
}

std::string details(const MatrixReport& report, const InformationMatrix& matrix, const Style& style) {
  std::string text;
  Table table(
      {{"", Align::left}, {"pairs"}, {"random"}, {"above"}, {"triplets"}, {"random"}, {"above"}, {"spread"}});
  for (std::size_t i = 0; i < matrix.modules.size(); ++i) {
    const ModuleInformation& module = matrix.modules[i];
    std::vector<std::string> cells{printable(report.module_names[i])};
    for (const Contrast& contrast : {module.of_pairs, module.of_triplets})
      cells.insert(cells.end(),
                   {shown(contrast.mean), shown(contrast.random_mean), percent(contrast.share_above)});
    double spreads = 0;
    for (const Triplet& triplet : module.triplets) spreads += triplet.spread();
    cells.push_back(shown(spreads / static_cast<double>(module.triplets.size())));
    table.add(std::move(cells));
  }
  if (!matrix.modules.empty()) text = section("Modules, in mean bits", table.draw(style), style);
  if (!matrix.verification) return text;
  const Verification& checks = *matrix.verification;
  const std::string bins =
      matrix.pair_bound ? fmt::format("The rows support up to {} bins. ", *matrix.pair_bound) : "";
  return text +
         section("Checks",
                 paragraph(
                     fmt::format("{}Shuffled pairs give {} ± {} bits, and at most {}. Leaving out a third of "
                                 "the rows moves {} of pairs by more than {} bits.",
                                 bins, shown(checks.shuffled.mean), shown(checks.shuffled.deviation),
                                 shown(checks.shuffled.largest), percent(checks.share_moved), kMovedBits),
                     style),
                 style);
}

std::string details(const MatrixReport& report, const TransferMatrix& matrix, const Style& style) {
  Table table({{"", Align::left}, {""}, {"", Align::left}, {"te"}, {"explained by", Align::wrap}});
  const auto names = [&](const Members& members) { return listed(report.heading.names(members)); };
  std::size_t indirect = 0;
  for (const TransferLink& link : matrix.links) {
    if (link.explained_by.empty() || ++indirect > kMostShown) continue;
    table.add({names({link.from}), "→", names({link.to}), shown(link.te), names(link.explained_by)});
  }
  return indirect == 0 ? "" : section(counted(indirect, "indirect link"), table.draw(style), style);
}

}  // namespace

std::vector<std::string> notes_of(const MatrixReport& report) {
  std::vector<std::string> notes = report.heading.caveats;
  for (const auto& [name, why] : report.heading.window.set_aside)
    notes.push_back(fmt::format("Set aside {}: {}.", in_quotes(name), explain(why)));
  return notes;
}

std::string draw(const MatrixReport& report, const Style& style) {
  return title(report.heading, style) + links_section(as_graph(report), 1, style) +
         std::visit([&](const auto& matrix) { return details(report, matrix, style); }, report.matrix) +
         notes_section(notes_of(report), style);
}

std::string draw(const PopulationReport& report, const Style& style) {
  Table table({{""}, {"", Align::wrap}});
  std::vector<std::string> alone;
  for (std::size_t i = 0; i < report.clusters.size(); ++i) {
    std::vector<std::string> names;
    for (const Variable member : report.clusters[i]) names.push_back(report.populations[member].name);
    if (names.size() > 1) {
      table.add({style.cyan(std::to_string(i)), listed(names)});
    } else {
      alone.push_back(names.front());
    }
  }
  if (!alone.empty()) table.add({style.dim("alone"), listed(alone)});
  const std::string cut =
      !report.threshold
          ? ""
          : fmt::format(", cut at distance {}{}", shown(*report.threshold),
                        report.threshold == report.percolation ? ", the percolation threshold" : "");
  return fmt::format("{}{}\n", style.bold(style.cyan(counted(report.populations.size(), "population"))),
                     cut) +
         section("Clusters", table.draw(style), style) + links_section(as_graph(report), -1, style) +
         notes_section(report.caveats, style);
}

}  // namespace shoal
