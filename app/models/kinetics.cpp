#include "app/models/kinetics.h"

#include <algorithm>
#include <boost/numeric/odeint/integrate/integrate_adaptive.hpp>
#include <boost/numeric/odeint/stepper/controlled_runge_kutta.hpp>
#include <boost/numeric/odeint/stepper/generation/generation_controlled_runge_kutta.hpp>
#include <boost/numeric/odeint/stepper/generation/generation_runge_kutta_dopri5.hpp>

namespace shoal {

void advance(Concentrations& state, const RateLaw& law, double seconds) {
  namespace odeint = boost::numeric::odeint;
  constexpr double kTolerance = 1e-10;
  constexpr double kFirstStep = 0.01;
  odeint::integrate_adaptive(
      odeint::make_controlled<odeint::runge_kutta_dopri5<Concentrations>>(kTolerance, kTolerance),
      [&](const Concentrations& now, Concentrations& change, double /*time*/) { law(now, change); }, state,
      0.0, seconds, std::min(kFirstStep, seconds));
  // The error may take a species that has run out just below zero.
  for (double& concentration : state) concentration = std::max(concentration, 0.0);
}

}  // namespace shoal
