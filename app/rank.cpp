#include "app/file_command.h"

namespace shoal {

void run_rank(const Arguments& arguments) {
  FileCommand command(arguments);
  rank_file(command.run(), load_settings(arguments.sources), arguments.rank, command.printer());
}

}  // namespace shoal
