#include "config/network_settings.h"

#include <fmt/core.h>

#include <algorithm>

#include "config/declare.h"

namespace shoal {

std::vector<Setting> declare_network_settings(Settings& settings) {
  NetworkOptions& options = settings.network.estimation;
  PopulationSettings& populations = settings.populations;
  PublishedNetworks& published = settings.published;
  return {
      scalar("network.estimator", options.estimator,
             one_of<Estimator>({{"corrected", Estimator::corrected}, {"plugin", Estimator::plugin}}),
             "`plugin` is the bare estimate, which runs high, with no errors or p-values."),
      scalar("network.changes", settings.network.changes,
             one_of<Changes>({{"differences", Changes::differences}, {"returns", Changes::returns}}),
             "What `change` and `trend` coding measure in a matrix. A return is a difference over the "
             "earlier level."),
      scalar("network.max_bins", options.max_bins, count(2, 64),
             "The finest level that corrected mutual information tries. Work grows with about its cube."),
      variable_sets(
          "network.modules", settings.network.modules, kMaxModuleSize,
          "Variables whose triplets are measured and set against random ones, as in `{pumps: [p1, p2, "
          "p3]}`."),
      optional(
          "network.threshold", settings.network.threshold, between(0.0, 64.0), "what shuffled data reach",
          "Pairs with more bits than this are links. For transfer entropy they must be significant too."),
      scalar("network.source_history", options.source_history, count(1, 8),
             "Steps of the source in a transfer entropy. The target's are `flow.history`."),
      optional("network.delay", options.delay, count(1, 100), "the best; 1 for the bare estimate",
               "Fixes the source's delay, which is otherwise sought up to `flow.max_delay`."),
      names("network.given", settings.network.given, "a list of names", "none",
            "Every transfer entropy is conditioned on the last step of these."),

      scalar("populations.records", populations.records,
             one_of<RecordKind>({{"rows", RecordKind::rows},
                                 {"genotypes", RecordKind::genotypes},
                                 {"documents", RecordKind::documents}}),
             "What a row holds: one record, an individual's loci such as `136/146`, or text."),
      names("populations.ignore", populations.ignore, "a list of names", "none",
            "Columns that are no part of a record."),
      optional("populations.threshold", populations.threshold, between(0.0, 1.0), "the percolation threshold",
               "The distance at which the network is cut."),
      scalar("populations.language", populations.language, any_text(),
             "The Snowball stemmer for documents, such as `french`, or `none`."),
      optional("populations.stop_list", populations.stop_list, any_text(), "common English words",
               "A file of words to leave out of documents."),

      scalar("publish.mi", published.mi, true_or_false(),
             "Whether the daemon publishes each window's mutual information."),
      scalar("publish.te", published.te, true_or_false(), "Likewise its transfer entropy."),
      scalar("publish.fleet", published.fleet, true_or_false(),
             "Likewise the network between the systems' latest windows."),
      scalar("publish.mi_topic", published.mi_topic, topic_name(), "Gets one matrix for each window."),
      scalar("publish.te_topic", published.te_topic, topic_name(), "Gets one matrix for each window."),
      scalar("publish.fleet_topic", published.fleet_topic, topic_name(), "Gets the fleet view."),
      scalar("publish.profiles_topic", published.profiles_topic, topic_name(),
             "Carries a summary of each window to the replica that makes the fleet view."),
      scalar("publish.fleet_every", published.fleet_every, time_span(100 * kMillisecond),
             "The least time between two fleet views."),
      scalar("publish.forget_after", published.forget_after, time_span(kSecond),
             "A system with no new window for this long leaves the fleet view."),
  };
}

void check_network_settings(const Settings& settings) {
  const PublishedNetworks& published = settings.published;
  std::vector<std::string> taken = settings.input.topics;
  const auto claim = [&](bool wanted, std::string_view key, const std::string& topic) {
    if (!wanted) return;
    if (std::ranges::count(taken, topic) > 0)
      throw SettingsError(fmt::format("publish.{}: the topic {} already has another use", key, topic));
    taken.push_back(topic);
  };
  taken.insert(taken.end(), {settings.output.reports, settings.output.events, settings.output.rejects});
  claim(published.mi, "mi_topic", published.mi_topic);
  claim(published.te, "te_topic", published.te_topic);
  claim(published.fleet, "fleet_topic", published.fleet_topic);
  claim(published.fleet, "profiles_topic", published.profiles_topic);
  if (published.te && !settings.analysis.ordered)
    throw SettingsError("publish.te: transfer entropy needs rows in time order, but input.ordered is false");
}

}  // namespace shoal
