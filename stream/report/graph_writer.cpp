#include "stream/report/graph_writer.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <initializer_list>

#include "stream/report/graph.h"

namespace shoal {
namespace {

using Replacements = std::initializer_list<std::pair<std::string_view, std::string_view>>;

std::string escaped(std::string_view text, Replacements replacements) {
  std::string result;
  while (!text.empty()) {
    const auto* found =
        std::ranges::find_if(replacements, [&](const auto& one) { return text.starts_with(one.first); });
    result += found == replacements.end() ? text.substr(0, 1) : found->second;
    text.remove_prefix(found == replacements.end() ? 1 : found->first.size());
  }
  return result;
}

// XML has no way to write most control characters, or the last two code points of the first plane.
std::string xml_text(std::string_view name) {
  return escaped(printable(name),
                 {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\uFFFE", "\uFFFD"}, {"\uFFFF", "\uFFFD"}});
}

// Graphviz reads both escapes and entities in a label.
std::string dot_text(std::string_view name) {
  return escaped(printable(name), {{"\\", "\\\\"}, {"\"", "\\\""}, {"&", "&amp;"}});
}

// The defined figures, each as `pattern` with its name and its value.
std::string figures_text(fmt::format_string<std::string_view, double> pattern,
                         const std::vector<std::string_view>& names, const std::vector<double>& figures) {
  std::string text;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (!std::isnan(figures[i])) text += fmt::format(pattern, std::string_view(names[i]), double{figures[i]});
  }
  return text;
}

std::string name_of(const Graph& graph) {
  return graph.window ? fmt::format("window_{}_{}", graph.window->first, graph.window->last) : "populations";
}

std::string time_text(const std::optional<Time>& time) { return time ? rfc3339(*time) : ""; }

// The times of a graph's window, if it has them, each as `pattern` with its name and its value.
std::string times_text(fmt::format_string<std::string_view, std::string> pattern, const Graph& graph) {
  const WindowSpan window = graph.window.value_or(WindowSpan());
  std::string text;
  for (const auto& [name, time] : {std::pair{"first_at", window.first_at}, {"last_at", window.last_at}}) {
    if (time) text += fmt::format(pattern, std::string_view(name), rfc3339(*time));
  }
  return text;
}

std::string csv(const Graph& graph, bool first) {
  std::string text;
  if (first) {
    text = "from,to";
    for (const std::string_view figure : graph.edge_figures) text += fmt::format(",{}", figure);
    text += graph.window ? ",directed,linked,first,last,first_at,last_at\n" : ",directed,linked\n";
  }
  std::vector<std::string> names;
  for (const Graph::Node& node : graph.nodes) names.push_back(csv_text(node.name));
  const std::string window =
      graph.window ? fmt::format(",{},{},{},{}", graph.window->first, graph.window->last,
                                 time_text(graph.window->first_at), time_text(graph.window->last_at))
                   : "";
  for (const Graph::Edge& edge : graph.edges) {
    text += fmt::format("{},{}", names[edge.from], names[edge.to]);
    for (const double figure : edge.figures) text += std::isnan(figure) ? "," : fmt::format(",{}", figure);
    text += fmt::format(",{},{}{}\n", edge.directed, edge.linked, window);
  }
  return text;
}

constexpr std::string_view kGraphMlStart =
    "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<graphml xmlns=\"http://graphml.graphdrawing.org/xmlns\">\n";

std::string graphml_keys(const Graph& graph) {
  std::string text;
  const auto declare = [&](std::string_view owner, std::string_view name, std::string_view type) {
    text += fmt::format("  <key id=\"{1}\" for=\"{0}\" attr.name=\"{1}\" attr.type=\"{2}\"/>\n", owner, name,
                        type);
  };
  if (graph.window) {
    declare("graph", "first_at", "string");
    declare("graph", "last_at", "string");
  }
  declare("node", "label", "string");
  for (const std::string_view figure : graph.node_figures) declare("node", figure, "double");
  for (const std::string_view figure : graph.edge_figures) declare("edge", figure, "double");
  declare("edge", "directed", "boolean");  // As data, since many readers refuse a graph of mixed edges.
  return text;
}

// Ids are unique in the whole document, so each graph's start at `base`.
std::string graphml(const Graph& graph, const std::string& base) {
  static constexpr std::string_view kData = R"(<data key="{}">{}</data>)";
  std::string text = fmt::format("  <graph id=\"{}\" edgedefault=\"{}directed\">\n", name_of(graph),
                                 graph.directed ? "" : "un");
  text += times_text("    <data key=\"{}\">{}</data>\n", graph);
  for (std::size_t i = 0; i < graph.nodes.size(); ++i) {
    text += fmt::format("    <node id=\"{}{}\"><data key=\"label\">{}</data>{}</node>\n", base, i,
                        xml_text(graph.nodes[i].name),
                        figures_text(kData, graph.node_figures, graph.nodes[i].figures));
  }
  for (const Graph::Edge& edge : graph.edges) {
    if (!edge.linked) continue;
    text += fmt::format(
        "    <edge source=\"{0}{1}\" target=\"{0}{2}\">{3}<data key=\"directed\">{4}</data></edge>\n", base,
        edge.from, edge.to, figures_text(kData, graph.edge_figures, edge.figures), edge.directed);
  }
  return text + "  </graph>\n";
}

std::string dot(const Graph& graph) {
  static constexpr std::string_view kAttribute = R"(, {}="{}")";
  std::string text = fmt::format("{}graph {} {{\n", graph.directed ? "di" : "", name_of(graph));
  text += times_text("  {}=\"{}\";\n", graph);
  for (std::size_t i = 0; i < graph.nodes.size(); ++i) {
    text += fmt::format("  n{} [label=\"{}\"{}];\n", i, dot_text(graph.nodes[i].name),
                        figures_text(kAttribute, graph.node_figures, graph.nodes[i].figures));
  }
  for (const Graph::Edge& edge : graph.edges) {
    if (!edge.linked) continue;
    text +=
        fmt::format("  n{} {} n{} [label=\"{:.3f}\"{}{}];\n", edge.from, graph.directed ? "->" : "--",
                    edge.to, edge.figures.front(), figures_text(kAttribute, graph.edge_figures, edge.figures),
                    graph.directed && !edge.directed ? ", dir=none" : "");
  }
  return text + "}\n";
}

}  // namespace

std::string csv_text(std::string_view name) {
  const std::string text = printable(name);
  return fmt::format("\"{}{}\"", text.find_first_of("=+-@") == 0 ? "'" : "", escaped(text, {{"\"", "\"\""}}));
}

std::string GraphWriter::add(const Graph& graph) {
  const bool first = graphs_++ == 0;
  if (format_ == GraphFormat::csv) return csv(graph, first);
  if (format_ == GraphFormat::dot) return dot(graph);
  if (first) return std::string(kGraphMlStart) + graphml_keys(graph) + graphml(graph, "n");
  return graphml(graph, fmt::format("g{}n", graphs_));
}

std::string GraphWriter::finish() const {
  if (format_ != GraphFormat::graphml) return "";
  return std::string(graphs_ == 0 ? kGraphMlStart : "") + "</graphml>\n";
}

}  // namespace shoal
