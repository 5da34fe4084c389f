#include "app/network_command.h"

namespace shoal {

void run_matrix(const Arguments& arguments) {
  NetworkOutput output(arguments);
  const FileRun run{arguments.file, std::bind_front(&Console::progress, &output.console()),
                    std::bind_front(&Console::warn, &output.console())};
  matrix_file(run, load_settings(arguments.sources), arguments.measure == "mi" ? Measure::mi : Measure::te,
              [&](const MatrixReport& report) { output.print(report, notes_of(report)); });
  output.finish();
}

}  // namespace shoal
