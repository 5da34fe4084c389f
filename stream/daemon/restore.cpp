#include "stream/daemon/restore.h"

#include <fmt/core.h>
#include <malloc.h>

#include <chrono>

#include "stream/daemon/topics.h"
#include "stream/log/log.h"

namespace shoal {
namespace {

Offset first_offset(const Range& range, const TopicPartition& source, const Settings& settings) {
  const auto wish = settings.kafka.properties.find("auto.offset.reset");
  const bool from_now = wish != settings.kafka.properties.end() && source.topic != rekeyed_topic(settings) &&
                        (wish->second == "latest" || wish->second == "largest" || wish->second == "end");
  return from_now ? range.end : range.begin;
}

}  // namespace

Restored restore(Reader& reader, const TopicPartition& source, const Settings& settings,
                 const Fingerprint& fingerprint, Metrics& metrics, const std::atomic<bool>& stop) {
  const auto start = std::chrono::steady_clock::now();
  const TopicPartition store{state_topic(settings, source.topic), source.partition};
  // The commit only saves reading. The state has its own position, which outlives a group's offsets.
  const std::optional<Commit> commit = reader.committed(source, stop);
  const std::optional<Offset> state_start = commit ? state_start_of(*commit) : std::nullopt;
  Recovery recovery;
  const Offset from = state_start ? *state_start : reader.range_of(store, stop).begin;
  reader.read_to_end(store, from, stop, [&](const Incoming& message) { recovery.take(message); });
  malloc_trim(0);  // What was fetched lies in other threads' heaps, where the systems could not reuse it.

  // As it is without any state.
  Restored restored{.position = commit ? commit->offset : recovery.position(), .next = {}, .systems = {}};
  restored.next.offset = recovery.end();
  if (commit && !state_start && recovery.position() != commit->offset) {
    log(Level::warning, fmt::format("{}: offset {} was set from outside shoal, so its systems count from 0",
                                    source.to_string(), commit->offset));
    return restored;
  }
  try {
    Restored stored = std::move(recovery).finish(settings, fingerprint, stop);
    if (stored.position != restored.position)
      throw StateError(Flaw::damaged, "is damaged: it does not reach the group's committed offset");
    restored = std::move(stored);
    malloc_trim(0);
  } catch (const StateError& error) {
    const std::string problem =
        fmt::format("the state of {}, in {}, {}", source.to_string(), store.topic, error.what());
    if (settings.daemon.unusable_state == UnusableState::stop) {
      throw StateError(error.flaw, problem +
                                       ". To go on with empty windows, set daemon.unusable_state=discard; "
                                       "to read the input afresh, use a new kafka.group");
    }
    log(Level::error, problem + "; its systems count from 0 again");
    metrics.add(Counter::discarded_states);
  }
  if (!restored.position) restored.position = first_offset(reader.range_of(source, stop), source, settings);
  log(Level::info,
      fmt::format("reading {} from offset {}, with {} restored in {:.2f} s", source.to_string(),
                  *restored.position, counted(restored.systems.size(), "system"),
                  std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count()));
  return restored;
}

}  // namespace shoal
