#include "stream/daemon/partition.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "stream/log.h"

namespace shoal {
namespace {

constexpr std::string_view kUnkeyedSystem = "default";
constexpr std::size_t kRejectOverhead = 512;
constexpr std::size_t kReportBytesPerVariable = 1024;
constexpr std::size_t kWindowBytesPerValue = sizeof(Symbol) + sizeof(double);
constexpr std::size_t kMetadataSlack = 16;  // `published` grows while the marks stay.

}  // namespace

Partition::Partition(TopicPartition source, const std::optional<Commit>& commit, Intake& intake)
    : source_(std::move(source)), intake_(intake) {
  if (!commit) return;
  const std::optional<Bookmark> bookmark = to_bookmark(*commit);
  if (!bookmark) {
    log(Level::warning,
        fmt::format("{}: offset {} was not committed by shoal, so its systems count from 0 again",
                    source_.to_string(), commit->offset));
  }
  restored_ = bookmark.value_or(Bookmark{.resume = commit->offset, .published = commit->offset, .marks = {}});
  last_fitting_ = restored_;
}

Partition::~Partition() {
  for (const Waiting& waiting : outbox_) {
    intake_.waiting_bytes -= waiting.bytes;
    if (const auto* analysis = std::get_if<std::shared_ptr<Analysis>>(&waiting.output))
      (*analysis)->cancelled = true;
  }
  for (const auto& [name, system] : systems_) {
    if (--intake_.partitions_of_system[name] == 0) intake_.partitions_of_system.erase(name);
  }
}

void Partition::check_start(Offset first) {
  if (first < restored_.resume) {
    log(Level::warning,
        fmt::format("{} now ends before the committed offset, so its systems count from 0 again",
                    source_.to_string()));
    restored_ = last_fitting_ = {};
  } else if (first > restored_.resume && !restored_.marks.empty()) {
    log(Level::warning,
        fmt::format("{} no longer holds offsets {} to {}; snapshots there are lost, and not counted",
                    source_.to_string(), restored_.resume, first - 1));
  }
}

Partition::Taken Partition::take(const Incoming& message) {
  Taken taken;
  if (!position_) check_start(message.offset);
  // librdkafka can deliver messages again after a pause.
  if (position_ && message.offset < *position_) {
    taken.replayed = true;
    return taken;
  }
  position_ = message.offset + 1;
  taken.replayed = message.offset < restored_.published;
  Outcome refusal = ingest(message, taken);
  if (refusal && !taken.replayed) {
    Reject reject{.refusal = std::move(*refusal),
                  .offset = message.offset,
                  .key = std::string(message.key),
                  .value = std::optional<std::string>(message.value)};
    enqueue({.offset = message.offset,
             .output = std::move(reject),
             .needed_after = {},
             .bytes = kRejectOverhead + message.key.size() + message.value.value_or("").size()});
  }
  return taken;
}

Outcome Partition::admit(std::string_view name) const {
  const Limits& limits = intake_.settings.limits;
  if (name.size() > limits.name_bytes) {
    return Refusal{Cause::limit,
                   fmt::format("the key is longer than limits.name_bytes ({})", limits.name_bytes)};
  }
  if (!is_utf8(name) || printable(name) != name) {
    return Refusal{Cause::unsupported, "the key names the system, so it must be printable UTF-8 text"};
  }
  if (intake_.partitions_of_system.size() >= limits.systems) {
    return Refusal{Cause::limit,
                   fmt::format("the key is new, and limits.systems ({}) is reached", limits.systems)};
  }
  return std::nullopt;
}

Outcome Partition::ingest(const Incoming& message, Taken& taken) {
  if (!message.value) return Refusal{Cause::unsupported, "the message has no value"};
  const std::string_view name = message.key.empty() ? kUnkeyedSystem : message.key;
  auto found = systems_.find(name);
  std::optional<System> fresh;  // Kept only if its first snapshot is good, so that junk makes no systems.
  if (found == systems_.end()) {
    if (Outcome refusal = admit(name)) return refusal;
    const auto restored = restored_.marks.find(stable_hash(name));
    const Mark first = restored == restored_.marks.end() ? Mark{0, message.offset} : restored->second;
    if (message.offset < first.offset) return std::nullopt;
    fresh = {.state = SystemState(first.number),
             .needed = {first.number, message.offset},
             .leading = {},
             .status = {}};
  }
  if (Outcome refusal = intake_.decoder.decode(*message.value, intake_.snapshot)) return refusal;
  if (Outcome refusal = (fresh ? *fresh : found->second).state.add(intake_.snapshot, intake_.settings))
    return refusal;
  if (fresh) {
    fresh->status.name = name;
    fresh->status.source = source_;
    found = systems_.emplace(name, std::move(*fresh)).first;
    if (++intake_.partitions_of_system[found->first] == 2) {
      log(Level::warning,
          fmt::format("system {} arrives on more than one partition, and each has its own window; "
                      "give every system one key on one topic",
                      in_quotes(name)));
    }
  }
  taken.snapshot = true;
  taken.analysis = advance(found->second, message.offset);
  return std::nullopt;
}

std::shared_ptr<Analysis> Partition::advance(System& system, Offset offset) {
  const Settings& settings = intake_.settings;
  const Mark latest{system.state.next() - 1, offset};
  if (system.state.next() % settings.window.hop_or_default() == 0) system.leading.push_back(latest);
  if (!system.state.window_due(settings.window)) return nullptr;

  // Cut even while replaying, since cutting is what fixes the coding.
  CodedWindow window = system.state.cut_window(settings);
  while (!system.leading.empty() && system.leading.front().number < window.summary.first)
    system.leading.pop_front();
  const Mark needed = system.leading.empty() ? latest : system.leading.front();
  if (offset < restored_.published) {
    system.needed = needed;
    return nullptr;
  }
  auto analysis = std::make_shared<Analysis>();
  analysis->system = system.status.name;
  analysis->window = std::move(window);
  const std::size_t variables =
      analysis->window.summary.variables.size() + analysis->window.summary.set_aside.size();
  enqueue({.offset = offset,
           .output = analysis,
           .system = &system,
           .needed_after = needed,
           .bytes =
               (kReportBytesPerVariable + kWindowBytesPerValue * analysis->window.summary.rows) * variables});
  return analysis;
}

void Partition::enqueue(Waiting waiting) {
  intake_.waiting_bytes += waiting.bytes;
  outbox_.push_back(std::move(waiting));
}

void Partition::drain(const std::function<bool(const Output&)>& send) {
  for (; !outbox_.empty(); outbox_.pop_front()) {
    const Waiting& waiting = outbox_.front();
    const auto* slot = std::get_if<std::shared_ptr<Analysis>>(&waiting.output);
    if (slot != nullptr && !(*slot)->done) return;
    Report* report = slot != nullptr && (*slot)->report ? &*(*slot)->report : nullptr;
    if (report != nullptr && intake_.partitions_of_system.at(report->heading.system) > 1) {
      const std::string caveat =
          fmt::format("This system arrives on more than one partition, and this report covers only {}.",
                      source_.to_string());
      if (std::ranges::count(report->heading.caveats, caveat) == 0) report->heading.caveats.push_back(caveat);
    }
    if (report != nullptr && !std::exchange((*slot)->tracked, true)) {
      waiting.system->tracker.follow(*report, (*slot)->window, intake_.settings);
    }
    if (!send(waiting.output)) return;

    intake_.waiting_bytes -= waiting.bytes;
    if (waiting.system != nullptr) waiting.system->needed = waiting.needed_after;
    if (report != nullptr) waiting.system->status.take_figures(*report);
  }
}

std::optional<Commit> Partition::commit() {
  if (!position_ || *position_ < restored_.published) return std::nullopt;
  Bookmark bookmark;
  bookmark.resume = bookmark.published = outbox_.empty() ? *position_ : outbox_.front().offset;
  for (const auto& [name, system] : systems_) {
    bookmark.resume = std::min(bookmark.resume, system.needed.offset);
    if (system.needed.number > 0) bookmark.marks[stable_hash(name)] = system.needed;
  }
  Commit commit = to_commit(bookmark);
  if (commit.metadata.size() + kMetadataSlack <= kMaxMetadataBytes) {
    last_fitting_ = std::move(bookmark);
    return commit;
  }
  // The older marks are still right. They only make a restart read more.
  if (!std::exchange(overflow_logged_, true)) {
    log(Level::warning,
        fmt::format("{} holds too many systems for a commit to list, so a restart will read again "
                    "from offset {}; more partitions would avoid that",
                    source_.to_string(), last_fitting_.resume));
  }
  last_fitting_.published = bookmark.published;
  return to_commit(last_fitting_);
}

void Partition::describe(std::vector<SystemStatus>& systems) const {
  const auto size = static_cast<double>(intake_.settings.window.size.value_or(kDaemonWindow));
  for (const auto& [name, system] : systems_) {
    systems.push_back(system.status);
    systems.back().warm_up = std::min(1.0, static_cast<double>(system.state.held()) / size);
  }
}

}  // namespace shoal
