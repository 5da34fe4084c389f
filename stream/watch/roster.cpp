#include "stream/watch/roster.h"

#include <algorithm>

#include "stream/record/text.h"

namespace shoal::watch {
namespace {

constexpr std::uint32_t kNoSlot = ~std::uint32_t{0};

}  // namespace

std::span<const Field* const> Roster::arrange(const Snapshot& snapshot, bool admit_new_names) {
  fields_.assign(names_.size(), nullptr);
  last_slots_.resize(snapshot.size(), kNoSlot);
  std::vector<const Field*> newcomers;
  for (std::size_t i = 0; i < snapshot.size(); ++i) {
    const Field& field = snapshot[i];
    std::uint32_t& slot = last_slots_[i];
    if (slot == kNoSlot || !same_text(names_[slot], field.name))
      slot = static_cast<std::uint32_t>(find(field.name).value_or(kNoSlot));
    if (slot != kNoSlot) {
      fields_[slot] = &field;
    } else if (admit_new_names && !field.value.is_missing()) {
      newcomers.push_back(&field);
    }
  }
  if (!newcomers.empty()) admit(newcomers);
  return fields_;
}

void Roster::admit(std::vector<const Field*>& newcomers) {
  std::ranges::stable_sort(newcomers, {}, &Field::name);
  for (const Field* field : newcomers) {
    if (slots_.size() == kMostSlots || slots_.contains(field->name)) continue;
    if (free_.empty()) {
      free_.push_back(static_cast<std::uint32_t>(names_.size()));
      names_.emplace_back();
      fields_.push_back(nullptr);
    }
    const std::uint32_t slot = free_.back();
    free_.pop_back();
    names_[slot] = field->name;
    slots_.emplace(field->name, slot);
    name_bytes_ += field->name.size();
    fields_[slot] = field;
  }
}

void Roster::release(std::size_t slot) {
  name_bytes_ -= names_[slot].size();
  slots_.erase(names_[slot]);
  names_[slot].clear();
  free_.push_back(static_cast<std::uint32_t>(slot));
  last_slots_.clear();
}

std::optional<std::size_t> Roster::find(std::string_view name) const {
  const auto found = slots_.find(name);
  if (found == slots_.end()) return std::nullopt;
  return found->second;
}

std::size_t Roster::bytes() const {
  constexpr std::size_t kBytesPerSlot = 128;  // Two strings, a node of the map, and the scratch.
  return names_.size() * kBytesPerSlot + 2 * name_bytes_;
}

}  // namespace shoal::watch
