#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "stream/populations/population_report.h"
#include "stream/report/matrix_report.h"

namespace shoal {

// Any network, as the graph formats need it. A figure that is NaN is undefined.
struct Graph {
  struct Node {
    std::string name;
    std::vector<double> figures;
  };
  struct Edge {
    Variable from = 0;
    Variable to = 0;
    bool directed = false;
    bool linked = false;  // Part of the network, and not only measured.
    std::vector<double> figures;
  };

  std::optional<WindowSpan> window;
  bool directed = false;  // Whether any edge may be.
  std::vector<std::string_view> node_figures;
  std::vector<std::string_view> edge_figures;  // The first is the measure itself.
  std::vector<Node> nodes;
  std::vector<Edge> edges;
};

Graph as_graph(const MatrixReport& report);
Graph as_graph(const PopulationReport& report);

}  // namespace shoal
