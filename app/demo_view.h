#pragma once

#include <string>
#include <utility>

#include "app/terminal.h"
#include "stream/report/report.h"

namespace shoal {

// Sets each report on the demo's plant beside what was planted: in full when something is new, and
// otherwise in one line.
class DemoView {
 public:
  explicit DemoView(Style style) : style_(style) {}

  // Each table ends with this address, since the introduction scrolls away.
  void point_to(std::string page) { page_ = std::move(page); }
  std::string draw(const Report& report);

 private:
  std::string compare(const Report& report);

  Style style_;
  std::string page_;
  std::string last_table_;
};

}  // namespace shoal
