#pragma once

#include <string>
#include <vector>

#include "app/terminal.h"
#include "stream/populations/population_report.h"
#include "stream/report/matrix_report.h"

namespace shoal {

// For people: the strongest links as a table, and what bears on them.
std::string draw(const MatrixReport& report, const Style& style);
std::string draw(const PopulationReport& report, const Style& style);

// Its caveats, and the variables that it set aside, as sentences.
std::vector<std::string> notes_of(const MatrixReport& report);

}  // namespace shoal
