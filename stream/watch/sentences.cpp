#include "stream/watch/sentences.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "stream/record/text.h"

namespace shoal::watch {
namespace {

constexpr std::size_t kMostNamed = 3;

// To three digits, or to as many as tell it from `other`. Whole numbers stay whole.
std::string figure(double number, double other) {
  const double size = std::abs(number);
  if (size >= 1e15 || (size > 0 && size < 1e-6 && std::abs(other) < 1e-3))
    return fmt::format("{:.3g}", number);
  if (number == std::round(number)) return fmt::format("{:.0f}", number);
  const double gap = std::abs(number - other);
  double last_digit = std::max(size, std::min(std::abs(other), 1.0) / 10) / 100;
  if (gap > 0) last_digit = std::min(last_digit, gap / 10);
  const int decimals = std::clamp(-static_cast<int>(std::floor(std::log10(last_digit))), 0, 9);
  const std::string text = fmt::format("{:.{}f}", number, decimals);
  return text.find_first_of("123456789") == std::string::npos ? "0" : text;
}

std::string spelled(const SuspectValue& value, const SuspectValue& other) {
  if (const auto* text = std::get_if<std::string>(&value)) return in_quotes(*text);
  const auto* number = std::get_if<double>(&value);
  if (number == nullptr) return "another value";
  return figure(*number, std::holds_alternative<double>(other) ? std::get<double>(other) : *number);
}

// "a", "a and b", "a, b, c and 2 more".
std::string listed(std::span<const std::string> names) {
  const std::size_t named = std::min(names.size(), kMostNamed);
  std::string text;
  for (std::size_t i = 0; i < named; ++i)
    text += (i == 0 ? "" : i + 1 == names.size() ? " and " : ", ") + printable(names[i]);
  return named == names.size() ? text : fmt::format("{} and {} more", text, names.size() - named);
}

std::string clause_for(const Suspect& suspect, bool is_past) {
  const auto tense = [&](const char* present, const char* past) { return is_past ? past : present; };
  const std::string name = (suspect.is_rate ? "the rate of " : "") + printable(suspect.variable);
  const std::string observed = spelled(suspect.observed, suspect.expected);
  const std::string expected = spelled(suspect.expected, suspect.observed);
  const char* is = tense("is", "was");
  switch (suspect.reason) {
    case Reason::missing:
      return fmt::format("{} {} sending", name, tense("has stopped", "stopped"));
    case Reason::stuck:
      return fmt::format("{} {} stuck at {}", name, is, spelled(suspect.observed, {}));
    case Reason::error_code: {
      const bool is_known = !std::holds_alternative<std::monostate>(suspect.observed);
      const auto* code = std::get_if<double>(&suspect.observed);
      return fmt::format("{} {} {} in place of a reading", name, tense("sends", "sent"),
                         code != nullptr ? fmt::format("{}", *code)
                         : is_known      ? observed
                                         : "text");
    }
    case Reason::new_state:
      return fmt::format("{} {} {}, which it {} never been before", name, is, observed, tense("has", "had"));
    case Reason::out_of_line:
      break;
  }
  if (suspect.given.empty())
    return fmt::format("{} {} {}, where its own history {} for {}", name, is, observed,
                       tense("calls", "called"), expected);
  return fmt::format("{} {} {}, where {} {} for {}", name, is, observed, listed(suspect.given),
                     tense(suspect.given.size() == 1 ? "calls" : "call", "called"), expected);
}

std::string others_of(const Incident& incident, bool is_past) {
  std::vector<std::string> names;
  for (const Suspect& suspect : std::span(incident.suspects).subspan(1)) names.push_back(suspect.variable);
  if (names.empty()) return "";
  const bool one = names.size() == 1;
  return fmt::format("; {} {} out of line too", listed(names),
                     is_past ? (one ? "was" : "were") : (one ? "is" : "are"));
}

std::string clause_for(const SignalShift& shift, const Incident& incident) {
  const std::string name = printable(shift.variable);
  const auto suspect = std::ranges::find(incident.suspects, shift.variable, &Suspect::variable);
  if (suspect->reason == Reason::missing && !shift.after) return name + " is no longer sent";
  if (!shift.before || !shift.after) return clause_for(*suspect, false);
  const auto [before, after] = std::pair(*shift.before, *shift.after);
  const std::string subject = (suspect->is_rate ? "the rate of " : "") + name;
  if (after.deviation == 0)
    return fmt::format("{} stays at {}, where it averaged {}", subject, figure(after.mean, before.mean),
                       figure(before.mean, after.mean));
  if (std::abs(after.mean - before.mean) >= std::abs(after.deviation - before.deviation))
    return fmt::format("{} averages {}, where it averaged {}", subject, figure(after.mean, before.mean),
                       figure(before.mean, after.mean));
  return fmt::format("{} varies by {}, where it varied by {}", subject,
                     figure(after.deviation, before.deviation), figure(before.deviation, after.deviation));
}

std::string shift_clause(const WatchEvent& event) {
  const Suspect& first = event.incident.suspects.front();
  const auto own = std::ranges::find(event.signals, first.variable, &SignalShift::variable);
  if (own != event.signals.end()) return clause_for(*own, event.incident);
  if (!first.given.empty())
    return fmt::format("{} no longer follows {} as it did", printable(first.variable), listed(first.given));
  return printable(first.variable) + " no longer moves as it did";
}

}  // namespace

std::string message_for(const WatchEvent& event) {
  const Incident& incident = event.incident;
  if (event.type == WatchEvent::Type::shifted) {
    const Names others = without(event.variables, {incident.suspects.front().variable});
    return fmt::format("A change has lasted and is the new normal: {}{}.", shift_clause(event),
                       others.empty() ? "" : fmt::format("; {} changed with it", listed(others)));
  }
  const bool is_past = event.type == WatchEvent::Type::closed;
  std::string text = clause_for(incident.suspects.front(), is_past) + others_of(incident, is_past) + ".";
  if (is_past)
    return fmt::format("Over after {}: {}",
                       counted(incident.ended->snapshot - incident.began.snapshot + 1, "snapshot"), text);
  if (text.starts_with("the rate of ")) text.front() = 'T';
  return text;
}

}  // namespace shoal::watch
