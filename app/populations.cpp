#include "app/network_command.h"
#include "app/page/page_file.h"
#include "stream/file/census_reader.h"

namespace shoal {

void run_populations(const Arguments& arguments) {
  NetworkCommand command(arguments);
  const Settings settings = load_settings(arguments.sources);
  std::optional<PageFile> page;
  if (arguments.html) page.emplace(arguments);
  PopulationReport report = compare_populations(take_census(arguments.file, arguments.by, settings),
                                                settings.populations.threshold, command.run().progress);
  command.print(report, report.caveats);
  command.finish();
  if (!page) return;
  page->add(std::move(report));
  page->save();
}

}  // namespace shoal
