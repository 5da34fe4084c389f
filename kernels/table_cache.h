#pragma once

#include <cstddef>
#include <list>
#include <memory>
#include <mutex>
#include <string>

#include "kernels/backend.h"
#include "kernels/lattice.h"

namespace shoal {

// Lattices kept between windows, the least recently used leaving first. Losing one costs a recount and
// changes no result. Threads may share it.
class TableCache {
 public:
  explicit TableCache(std::size_t budget) : budget_(budget) {}

  [[nodiscard]] std::size_t budget() const { return budget_; }
  [[nodiscard]] std::size_t bytes() const;

  // The lattice last put under this key if it suits, else a new one. The caller owns it until `put`.
  std::unique_ptr<Lattice> take(const std::string& key, Backend& backend, std::size_t variables);
  void put(const std::string& key, const Backend& backend, std::unique_ptr<Lattice> lattice);

 private:
  struct Entry {
    std::string key;
    const Backend* backend;
    std::unique_ptr<Lattice> lattice;
  };

  std::unique_ptr<Lattice> remove(std::list<Entry>::iterator entry);
  void make_room(std::size_t needed);

  std::size_t budget_;
  mutable std::mutex mutex_;
  std::list<Entry> entries_;  // Oldest first.
  std::size_t bytes_ = 0;
};

}  // namespace shoal
