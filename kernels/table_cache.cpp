#include "kernels/table_cache.h"

#include <algorithm>
#include <utility>

namespace shoal {

std::size_t TableCache::bytes() const {
  const std::scoped_lock lock(mutex_);
  return bytes_;
}

std::unique_ptr<Lattice> TableCache::take(const std::string& key, Backend& backend, std::size_t variables) {
  {
    const std::scoped_lock lock(mutex_);
    if (const auto entry = std::ranges::find(entries_, key, &Entry::key); entry != entries_.end()) {
      const bool suits = entry->backend == &backend && entry->lattice->variables() == variables;
      std::unique_ptr<Lattice> lattice = remove(entry);
      if (suits) return lattice;
    }
    make_room(Lattice::bytes_for(variables));
  }
  return backend.make_lattice(variables);
}

void TableCache::put(const std::string& key, const Backend& backend, std::unique_ptr<Lattice> lattice) {
  const std::scoped_lock lock(mutex_);
  if (const auto entry = std::ranges::find(entries_, key, &Entry::key); entry != entries_.end())
    remove(entry);
  if (lattice->bytes() > budget_) return;
  make_room(lattice->bytes());
  bytes_ += lattice->bytes();
  entries_.push_back({key, &backend, std::move(lattice)});
}

std::unique_ptr<Lattice> TableCache::remove(std::list<Entry>::iterator entry) {
  std::unique_ptr<Lattice> lattice = std::move(entry->lattice);
  bytes_ -= lattice->bytes();
  entries_.erase(entry);
  return lattice;
}

void TableCache::make_room(std::size_t needed) {
  while (!entries_.empty() && bytes_ + needed > budget_) remove(entries_.begin());
}

}  // namespace shoal
