#include "app/incident_view.h"

#include <fmt/core.h>

#include <array>

namespace shoal {

std::string draw(const WatchEvent& event, const std::string& system, const Style& style) {
  using Type = WatchEvent::Type;
  constexpr std::array kSteps{"opened", "updated", "closed", "is the new normal"};
  const Incident& incident = event.incident;
  const bool is_over = event.type == Type::closed || event.type == Type::shifted;
  std::string title = fmt::format("{} {} {}", is_over ? "✓" : "!", incident.id,
                                  kSteps.at(static_cast<std::size_t>(event.type)));
  if (!is_over) title += fmt::format(", {}", name_of(incident.severity));
  std::string when = system.empty() ? "" : printable(system) + ", ";
  if (event.raised.time) when += rfc3339(*event.raised.time) + ", ";
  when += "snapshot " + with_commas(event.raised.snapshot);
  return fmt::format("{}  {}\n{}", style.bold(is_over ? style.green(title) : style.yellow(title)),
                     style.dim(when), paragraph(event.message, style));
}

}  // namespace shoal
