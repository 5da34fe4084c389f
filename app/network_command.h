#pragma once

#include <functional>
#include <optional>

#include "app/commands.h"
#include "app/network_view.h"
#include "stream/file_pipeline.h"
#include "stream/networks/graph.h"
#include "stream/networks/graph_writer.h"

namespace shoal {

// Where a command's networks go, in the format that was asked for.
class NetworkOutput {
 public:
  explicit NetworkOutput(const Arguments& arguments)
      : json_(arguments.json || arguments.format == "json" || !is_terminal(stdout)) {
    if (arguments.format == "csv") writer_.emplace(GraphFormat::csv);
    if (arguments.format == "graphml") writer_.emplace(GraphFormat::graphml);
    if (arguments.format == "dot") writer_.emplace(GraphFormat::dot);
  }

  Console& console() { return console_; }

  template <class Network>
  void print(const Network& network, const std::vector<std::string>& caveats) {
    if (!writer_) return console_.print(json_ ? to_json(network) + '\n' : draw(network, Style::of(stdout)));
    // These formats have no place for them.
    for (const std::string& caveat : caveats) console_.warn(caveat);
    console_.print(writer_->add(as_graph(network)));
  }

  void finish() {
    if (writer_) console_.print(writer_->finish());
  }

 private:
  bool json_;
  std::optional<GraphWriter> writer_;
  Console console_;
};

}  // namespace shoal
