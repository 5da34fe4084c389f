#pragma once

#include <string>
#include <vector>

#include "app/terminal.h"
#include "stream/report/report.h"

namespace shoal {

// For people: the hierarchy as a tree, and the rest as tables.
std::string draw_events(const Report& report, const Style& style);
std::string draw(const Report& report, const Style& style);
std::string draw(const RankReport& report, const Style& style);

std::string title(const Heading& heading, const Style& style);
std::string section(std::string_view title, const std::string& body, const Style& style);

// Separated by commas, and safe to print.
std::string listed(const std::vector<std::string>& names);

}  // namespace shoal
