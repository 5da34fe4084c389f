#include "stream/report/graph.h"

#include <algorithm>
#include <cmath>

#include "estimators/flow/flow.h"

namespace shoal {
namespace {

void add_edges(const MatrixReport& report, const InformationMatrix& matrix, Graph& graph) {
  const bool corrected = report.estimator == Estimator::corrected;
  graph.edge_figures = {"mi", "rows"};
  if (corrected) graph.edge_figures.insert(graph.edge_figures.end(), {"error", "bins", "p"});
  for (Variable from = 0; from < report.size(); ++from) {
    for (Variable to = from + 1; to < report.size(); ++to) {
      const std::size_t place = from * report.size() + to;
      const double bits = matrix.values[place];
      const std::size_t rows = matrix.rows.empty() ? report.heading.window.rows : matrix.rows[place];
      std::vector<double> figures{bits, static_cast<double>(rows)};
      if (corrected) {
        const double bins = matrix.bins[place];
        figures.insert(figures.end(), {matrix.errors[place], bins == 0 ? NAN : bins, matrix.p[place]});
      }
      const bool significant = !corrected || matrix.p[place] <= matrix.alpha;
      graph.edges.push_back(
          {from, to, false, significant && bits > report.threshold.value_or(0), std::move(figures)});
    }
  }
}

void add_edges(const MatrixReport& report, const TransferMatrix& matrix, Graph& graph) {
  const bool corrected = report.estimator == Estimator::corrected;
  graph.directed = true;
  graph.edge_figures = {"te", "d"};
  if (corrected) graph.edge_figures.insert(graph.edge_figures.end(), {"delay", "p"});
  std::vector<bool> direct(matrix.values.size(), !corrected);
  for (const TransferLink& link : matrix.links)
    direct[link.from * report.size() + link.to] = link.explained_by.empty();
  for (Variable from = 0; from < report.size(); ++from) {
    for (Variable to = 0; to < report.size(); ++to) {
      if (from == to) continue;
      const std::size_t place = from * report.size() + to;
      const double bits = matrix.values[place];
      std::vector<double> figures{bits, d_index(bits, matrix.values[to * report.size() + from])};
      if (corrected) {
        const double delay = matrix.delays[place];
        figures.insert(figures.end(), {delay == 0 ? NAN : delay, matrix.p[place]});
      }
      graph.edges.push_back(
          {from, to, true, direct[place] && bits > report.threshold.value_or(0), std::move(figures)});
    }
  }
}

}  // namespace

Graph as_graph(const MatrixReport& report) {
  Graph graph;
  graph.window = report.heading.window;
  for (const AnalysedVariable& variable : report.heading.window.variables)
    graph.nodes.push_back({variable.name, {}});
  std::visit([&](const auto& matrix) { add_edges(report, matrix, graph); }, report.matrix);
  return graph;
}

Graph as_graph(const PopulationReport& report) {
  Graph graph;
  graph.directed = true;
  graph.node_figures = {"records", "cluster"};
  graph.edge_figures = {"distance", "divergence"};
  for (const Population& one : report.populations)
    graph.nodes.push_back({one.name, {static_cast<double>(one.size), static_cast<double>(one.cluster)}});
  for (const PopulationLink& link : report.links)
    graph.edges.push_back(
        {link.from, link.to, link.directed, report.is_linked(link), {link.distance, link.divergence}});
  return graph;
}

}  // namespace shoal
