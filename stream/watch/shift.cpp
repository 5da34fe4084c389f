#include "stream/watch/shift.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>

#include "stream/watch/sentences.h"

namespace shoal::watch {
namespace {

constexpr double kLeastDivergence = 0.05;  // Bits. Two normal distributions half a deviation apart.

// One outcome's part of the Jensen-Shannon divergence, in bits.
double divergence_term(double p, double q) {
  const auto half = [&](double share) { return share > 0 ? share * std::log2(2 * share / (p + q)) / 2 : 0; };
  return half(p) + half(q);
}

double share_below(const Moments& normal, double edge) {
  if (normal.deviation == 0) return normal.mean < edge ? 1 : 0;
  return std::erfc((normal.mean - edge) / (normal.deviation * std::numbers::sqrt2)) / 2;
}

// Between normal distributions, in bins cut at every quarter of a deviation of either.
double divergence(const Moments& a, const Moments& b) {
  std::vector<double> edges{HUGE_VAL};
  for (const Moments& normal : {a, b}) {
    for (int quarter = -16; quarter <= 16; ++quarter)
      edges.push_back(normal.mean + quarter * normal.deviation / 4);
    edges.push_back(std::nextafter(normal.mean, HUGE_VAL));
  }
  std::ranges::sort(edges);
  double sum = 0;
  double from = -HUGE_VAL;
  for (const double to : edges) {
    sum +=
        divergence_term(share_below(a, to) - share_below(a, from), share_below(b, to) - share_below(b, from));
    from = to;
  }
  return sum;
}

double divergence(const States& a, const States& b) {
  double sum = 0;
  for (std::size_t state = 0; state < a.size(); ++state)
    sum += divergence_term(a.share_of(a.value(state)), b.share_of(a.value(state)));
  for (std::size_t state = 0; state < b.size(); ++state) {
    if (!a.contains(b.value(state))) sum += divergence_term(0, b.share_of(b.value(state)));
  }
  return sum;
}

double divergence(const Profile& a, const std::optional<Profile>& b) {
  if (!b || a.moments.has_value() != b->moments.has_value()) return 1;
  return std::clamp(a.moments ? divergence(*a.moments, *b->moments) : divergence(a.states, b->states), 0.0,
                    1.0);
}

// What two samples of one distribution would show, to first order.
double usual_divergence(const Profile& a, const std::optional<Profile>& b) {
  const double inverse_rows =
      1 / a.independent_rows + (b && b->independent_rows > 1 ? 1 / b->independent_rows : 0);
  return inverse_rows / (4 * std::numbers::ln2);
}

}  // namespace

WatchEvent shift_event(const Baseline& earlier, const Baseline& later, const OpenIncident& incident,
                       const Moment& now) {
  WatchEvent event = habit_event(incident, now);
  event.variables = incident.lasting_suspects();
  for (const std::string& name : event.variables) {
    const std::optional<Profile> before = earlier.profile(name);
    if (!before) continue;
    const std::optional<Profile> after = later.profile(name);
    const double found = divergence(*before, after);
    const double usual = usual_divergence(*before, after);
    if (found < std::max(kLeastDivergence, usual)) continue;
    if (event.signals.empty() || found > event.after) {
      event.before = usual;
      event.after = found;
    }
    event.signals.push_back({.variable = name,
                             .before = before->moments,
                             .after = after ? after->moments : std::nullopt,
                             .divergence = found});
  }
  std::ranges::stable_sort(event.signals, std::greater(), &SignalShift::divergence);
  event.message = shift_message(event);
  return event;
}

WatchEvent habit_event(const OpenIncident& incident, const Moment& now) {
  WatchEvent event = incident.event(WatchEvent::Type::shifted, now, habit_message(incident.incident()));
  // With no levels to compare, what diverges is how often the first suspect is out of line.
  const double share = incident.share_out_of_line();
  event.after = divergence_term(0, share) + divergence_term(1, 1 - share);
  return event;
}

}  // namespace shoal::watch
