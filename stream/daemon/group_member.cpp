#include "stream/daemon/group_member.h"

#include <algorithm>
#include <array>
#include <utility>

#include "stream/daemon/restore.h"
#include "stream/log/log.h"

namespace shoal {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kMostAtOnce = 1024;  // Messages between two looks at everything else.
constexpr auto kLongestTurn = 50ms;
constexpr std::ptrdiff_t kMostRestores = 2;  // Each takes memory beyond the state that it restores.

}  // namespace

GroupMember::GroupMember(KafkaSettings kafka, const std::vector<std::string>& topics, SharedInput& shared,
                         Admin& admin, Metrics& metrics)
    : kafka_(std::move(kafka)),
      shared_(shared),
      admin_(admin),
      metrics_(metrics),
      consumer_(kafka_, topics,
                {.assigned = [this](const TopicPartition& source) { slots_.try_emplace(source); },
                 // What is not committed is dropped, and the next owner makes it again.
                 .revoked =
                     [this](const TopicPartition& source) {
                       log(Level::info, "giving up " + source.to_string());
                       recent_ = nullptr;
                       slots_.erase(source);
                     },
                 .trouble = metrics.trouble_counter()}) {}

std::size_t GroupMember::restoring() const {
  return std::ranges::count_if(slots_, [](const auto& entry) { return !entry.second.feed; });
}

void GroupMember::for_each(const std::function<void(PartitionFeed&)>& visit) {
  for (auto& [source, slot] : slots_) {
    if (slot.feed) visit(*slot.feed);
  }
}

void GroupMember::cancel_restores() {
  for (auto& [source, slot] : slots_) slot.revoked = true;
}

void GroupMember::tend_restores() {
  std::ptrdiff_t running = 0;
  for (auto& [source, slot] : slots_) {
    if (!slot.restoring.valid()) continue;
    if (slot.restoring.wait_for(0s) != std::future_status::ready) {
      ++running;
      continue;
    }
    slot.feed = std::make_unique<PartitionFeed>(source, slot.restoring.get(), shared_, consumer_, metrics_);
    idle_readers_.push_back(std::move(slot.reader));
  }
  for (auto& entry : slots_) {
    const TopicPartition& source = entry.first;
    Slot& slot = entry.second;
    if (slot.feed || slot.restoring.valid() || running == kMostRestores) continue;
    ++running;
    if (idle_readers_.empty())
      idle_readers_.push_back(std::make_unique<Reader>(kafka_, metrics_.trouble_counter()));
    slot.reader = std::move(idle_readers_.back());
    idle_readers_.pop_back();
    slot.restoring = std::async(std::launch::async, [this, &source, &slot] {
      // The source may have gained this partition since the start.
      admin_.provide(wanted_state_topic(shared_.settings, source.topic, source.partition + 1), slot.revoked);
      return restore(*slot.reader, source, shared_.settings, shared_.fingerprint, metrics_, slot.revoked);
    });
  }
  if (running == 0) idle_readers_.clear();
}

// Lets each partition run a little way past the slowest other that has more to read.
void GroupMember::keep_in_step() {
  const InputSettings& input = shared_.settings.input;
  if (!input.interval || shared_.rekeying == Rekeying::nothing) return;
  std::array<Time, 2> slowest{Watermark::kNoLimit, Watermark::kNoLimit};
  const PartitionFeed* laggard = nullptr;
  for_each([&](PartitionFeed& feed) {
    const Time reached = feed.has_backlog() ? feed.partition().watermark().reached() : Watermark::kNoLimit;
    if (reached < slowest[0]) laggard = &feed;
    slowest = {std::min(slowest[0], reached), std::min(slowest[1], std::max(slowest[0], reached))};
  });
  if (restoring() > 0) slowest.fill(Watermark::kUnknown);
  const Time lead = std::min(2 * *input.interval, input.lateness.value_or(Watermark::kNoLimit) / 4);
  for_each([&](PartitionFeed& feed) {
    const Time other = slowest[&feed == laggard ? 1 : 0];
    feed.partition().watermark().allow(other == Watermark::kNoLimit ? other : other + lead);
  });
}

PartitionFeed* GroupMember::feed_of(const Incoming& message) {
  if (recent_ == nullptr || recent_->source().partition != message.partition ||
      recent_->source().topic != message.topic) {
    const auto found = slots_.find({std::string(message.topic), message.partition});
    recent_ = found == slots_.end() ? nullptr : found->second.feed.get();
  }
  return recent_;
}

bool GroupMember::work(std::size_t share) {
  tend_restores();
  keep_in_step();
  bool busy = false;
  bool polling = true;
  for_each([&](PartitionFeed& feed) {
    feed.partition().limit_window_bytes(share / 2);
    feed.partition().collect();
    busy = feed.advance(share) || busy;
    polling = polling && !feed.wants_a_break();
  });
  const auto deadline = std::chrono::steady_clock::now() + kLongestTurn;
  for (std::size_t count = 1; polling && count <= kMostAtOnce; ++count) {
    const std::optional<Incoming> message = consumer_.poll(0ms);
    if (!message) break;
    busy = true;
    if (PartitionFeed* feed = feed_of(*message)) {
      feed->offer(*message, share);
      polling = !feed->wants_a_break();
    }
    if (count % 32 == 0 && std::chrono::steady_clock::now() > deadline) break;
  }
  return busy;
}

void GroupMember::stage(Transaction& transaction, std::vector<std::shared_ptr<const Batch>>& batches) {
  Transaction::Offsets offsets;
  for (auto& [source, slot] : slots_) {
    const std::shared_ptr<const Batch> batch = slot.feed ? slot.feed->partition().stage() : nullptr;
    if (!batch) continue;
    if (!offsets.membership) offsets.membership = consumer_.membership();
    if (!offsets.membership) return;
    slot.staged_position = batch->commit.offset;
    offsets.commits.emplace(source, batch->commit);
    transaction.messages.emplace_back(batch, &batch->messages);
    batches.push_back(batch);
  }
  if (offsets.membership) transaction.offsets.push_back(std::move(offsets));
}

void GroupMember::settle(const Transactor::Ends* ends) {
  for (auto& [source, slot] : slots_) {
    const std::optional<Offset> position = std::exchange(slot.staged_position, std::nullopt);
    if (!position || ends == nullptr) continue;
    Partition& partition = slot.feed->partition();
    const Journal& journal = partition.journal();
    partition.confirm(ends->at(journal.target()));
    new_starts_[journal.target()] = journal.oldest_needed();
    if (source.topic == rekeyed_topic(shared_.settings)) new_starts_[source] = *position;
  }
}

void GroupMember::take_new_starts(std::map<TopicPartition, Offset>& starts) {
  starts.merge(std::exchange(new_starts_, {}));
}

}  // namespace shoal
