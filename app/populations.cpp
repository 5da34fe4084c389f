#include "app/network_command.h"

namespace shoal {

void run_populations(const Arguments& arguments) {
  NetworkOutput output(arguments);
  const Settings settings = load_settings(arguments.sources);
  const PopulationReport report =
      compare_populations(take_census(arguments.file, arguments.by, settings), settings.populations.threshold,
                          std::bind_front(&Console::progress, &output.console()));
  output.print(report, report.caveats);
  output.finish();
}

}  // namespace shoal
