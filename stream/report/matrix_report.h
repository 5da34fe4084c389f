#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "estimators/flow/transfer_matrix.h"
#include "estimators/information/information_matrix.h"
#include "stream/report/matrix_options.h"
#include "stream/report/report.h"
#include "stream/window/window.h"

namespace shoal {

struct MatrixReport {
  Heading heading;
  Estimator estimator = Estimator::corrected;
  std::variant<InformationMatrix, TransferMatrix> matrix;
  std::optional<double> threshold;        // Links have more bits than this.
  std::vector<std::string> module_names;  // One for each module of the matrix.
  Members given;

  std::size_t size() const { return heading.window.variables.size(); }
};

// A function of the window, whose missing values are marked, and of the options alone. A variable that the
// options name and the window lacks gives a caveat, since one daemon serves systems of many shapes.
MatrixReport make_matrix(std::string system, Window window, Measure measure, const MatrixOptions& options,
                         const CodingOptions& coding, const AnalysisOptions& analysis,
                         ExecutionContext& context);

// For a file, where such a name is a mistake. Throws SettingsError.
void check_matrix_settings(const Window& window, Measure measure, const MatrixOptions& options, bool ordered);

// On one line, with no line ending.
std::string to_json(const MatrixReport& report);

}  // namespace shoal
