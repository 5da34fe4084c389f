#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace shoal {

struct Graph;

// A name as a CSV cell, which a spreadsheet will not run even if it starts like a formula.
std::string csv_text(std::string_view name);

enum class GraphFormat : std::uint8_t { csv, graphml, dot };

// Writes graphs of one kind, such as a file's windows, as one document. CSV lists every edge; the others
// hold only the linked ones.
class GraphWriter {
 public:
  explicit GraphWriter(GraphFormat format) : format_(format) {}

  std::string add(const Graph& graph);
  std::string finish() const;

 private:
  GraphFormat format_;
  std::size_t graphs_ = 0;
};

}  // namespace shoal
