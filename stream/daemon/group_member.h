#pragma once

#include <atomic>
#include <functional>
#include <future>
#include <map>
#include <memory>
#include <vector>

#include "stream/daemon/partition_feed.h"
#include "stream/kafka/reader.h"
#include "stream/kafka/transactor.h"

namespace shoal {

// A place in one consumer group, with the partitions that it brings. The input and the re-keyed topic each
// have a group, since one group for both could leave a replica with all the work and another with none.
class GroupMember {
 public:
  GroupMember(KafkaSettings kafka, const std::vector<std::string>& topics, SharedInput& shared, Admin& admin,
              Metrics& metrics);

  // Restores, reads and collects for a moment. Returns whether any message came or was taken. `share` bounds
  // the bytes that each partition has in hand.
  bool work(std::size_t share);

  // Adds what its partitions have ready, to `batches` as well.
  void stage(Transaction& transaction, std::vector<std::shared_ptr<const Batch>>& batches);
  // `ends` is null if the transaction was aborted. Then the next stage() adds the same again.
  void settle(const Transactor::Ends* ends);

  // Where the topics that only shoal reads may now begin, as far as that has moved since the last call.
  void take_new_starts(std::map<TopicPartition, Offset>& starts);

  // Only before it is destroyed, so that the restores of all lanes end side by side.
  void cancel_restores();

  void for_each(const std::function<void(PartitionFeed&)>& visit);
  bool joined() const { return consumer_.joined(); }
  std::size_t partitions() const { return slots_.size(); }
  std::size_t restoring() const;

 private:
  struct Slot {
    ~Slot() { revoked = true; }

    std::atomic<bool> revoked = false;
    std::unique_ptr<Reader> reader;
    std::future<Restored> restoring;
    std::unique_ptr<PartitionFeed> feed;
    std::optional<Offset> staged_position;  // While it has a share in the open transaction.
  };

  void tend_restores();
  void keep_in_step();
  PartitionFeed* feed_of(const Incoming& message);

  const KafkaSettings kafka_;
  SharedInput& shared_;
  Admin& admin_;
  Metrics& metrics_;
  Consumer consumer_;
  std::vector<std::unique_ptr<Reader>> idle_readers_;
  std::map<TopicPartition, Slot> slots_;
  PartitionFeed* recent_ = nullptr;  // Messages come in long runs from one partition.
  std::map<TopicPartition, Offset> new_starts_;
};

}  // namespace shoal
