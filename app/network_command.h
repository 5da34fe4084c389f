#pragma once

#include <optional>

#include "app/file_command.h"
#include "stream/report/graph.h"
#include "stream/report/graph_writer.h"

namespace shoal {

// A file command whose results may also be written in a graph format.
class NetworkCommand : public FileCommand {
 public:
  explicit NetworkCommand(const Arguments& arguments) : FileCommand(arguments) {
    if (arguments.format == "csv") writer_.emplace(GraphFormat::csv);
    if (arguments.format == "graphml") writer_.emplace(GraphFormat::graphml);
    if (arguments.format == "dot") writer_.emplace(GraphFormat::dot);
  }

  template <class Network>
  void print(const Network& network, const std::vector<std::string>& caveats) {
    if (!writer_) return printer()(network);
    // These formats have no place for them.
    for (const std::string& caveat : caveats) console().warn(caveat);
    console().print(writer_->add(as_graph(network)));
  }

  void finish() {
    if (writer_) console().print(writer_->finish());
  }

 private:
  std::optional<GraphWriter> writer_;
};

}  // namespace shoal
