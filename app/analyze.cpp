#include "app/file_command.h"

namespace shoal {

void run_analyze(const Arguments& arguments) {
  FileCommand command(arguments);
  analyze_file(command.run(), load_settings(arguments.sources), command.printer());
}

}  // namespace shoal
