#include "app/commands.h"
#include "app/signals.h"
#include "stream/daemon/daemon.h"

namespace shoal {

void run_serve(const Arguments& arguments) {
  Daemon(load_settings(arguments.sources), stop_on_signals()).run();
}

}  // namespace shoal
