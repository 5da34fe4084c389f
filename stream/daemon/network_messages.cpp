#include "stream/daemon/network_messages.h"

#include "config/step_options.h"
#include "stream/populations/fleet.h"
#include "stream/report/matrix_report.h"

namespace shoal {

std::vector<Outgoing> network_messages(const std::string& system, const Window& window,
                                       const Settings& settings, ExecutionContext& context) {
  const PublishedNetworks& wanted = settings.published;
  const auto matrix = [&](Measure measure) {
    return to_json(make_matrix(system, window, measure, settings.network, coding_options(settings),
                               settings.analysis, context));
  };
  std::vector<Outgoing> messages;
  if (wanted.mi) messages.push_back({wanted.mi_topic, system, matrix(Measure::mi), {}});
  if (wanted.te) messages.push_back({wanted.te_topic, system, matrix(Measure::te), {}});
  if (wanted.fleet) {
    std::vector<std::string> ignored = settings.populations.ignore;
    ignored.push_back(settings.input.run_column);
    messages.push_back(
        {wanted.profiles_topic, std::string(kFleetKey), to_json(make_profile(system, window, ignored)), {}});
  }
  return messages;
}

}  // namespace shoal
