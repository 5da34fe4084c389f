#include "tests/watch/plant.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <numbers>

namespace shoal::testing {

double normal(Random& random) {
  const double radius = std::sqrt(-2 * std::log(1 - random.uniform()));
  return radius * std::cos(2 * std::numbers::pi * random.uniform());
}

void Table::add(const std::string& name, const std::function<double(std::size_t)>& value) {
  std::vector<Cell>& column = columns_[name];
  for (std::size_t row = 0; row < rows_; ++row)
    column.push_back({.value = Value::number(value(row)), .text = {}});
}

void Table::add_text(const std::string& name, const std::function<std::string(std::size_t)>& text) {
  columns_[name].resize(rows_);
  for (std::size_t row = 0; row < rows_; ++row) set_text(name, row, 1, text(row));
}

void Table::change(const std::string& name, std::size_t first, std::size_t rows,
                   const std::function<double(double)>& change) {
  for (std::size_t row = first; row < first + rows; ++row)
    columns_.at(name).at(row).value = Value::number(change(at(name, row)));
}

void Table::move(const std::string& name, std::size_t first, std::size_t rows, double step) {
  change(name, first, rows, [&](double level) { return level + step; });
}

void Table::set(const std::string& name, std::size_t first, std::size_t rows, double value) {
  change(name, first, rows, [&](double /*level*/) { return value; });
}

void Table::set_text(const std::string& name, std::size_t first, std::size_t rows, const std::string& text) {
  for (std::size_t row = first; row < first + rows; ++row)
    columns_.at(name).at(row) = {.value = Value::parse(text), .text = text};
}

Snapshot Table::snapshot(std::size_t row) const {
  Snapshot fields;
  for (const auto& [name, cells] : columns_) {
    const Cell& cell = cells[row];
    if (!cell.value.is_missing()) fields.push_back({.name = name, .value = cell.value, .text = cell.text});
  }
  return fields;
}

Table plant(std::size_t rows, std::uint64_t seed) {
  Random random(seed);
  Table table(rows);
  const auto noise = [&] { return normal(random); };
  const auto earlier = [&](const char* name, std::size_t row) {
    return table.at(name, row == 0 ? 0 : row - 1);
  };

  table.add("inflow", [&, level = 0.0](std::size_t) mutable { return 20 + (level = 0.6 * level + noise()); });
  table.add("tank", [&](std::size_t row) { return 1.2 * earlier("inflow", row) + 0.35 * noise(); });
  table.add("drain", [&](std::size_t row) { return earlier("tank", row) + 0.1 * noise(); });
  table.add("pump", [&, on = false](std::size_t) mutable { return on = on != (random.below(12) == 0); });
  table.add("pressure", [&](std::size_t row) { return table.at("pump", row) * (80 + noise()); });

  table.add("door", [&](std::size_t) { return random.below(2); });
  table.add("key", [&](std::size_t) { return random.below(2); });
  table.add("lamp", [&](std::size_t row) { return table.at("door", row) != table.at("key", row); });

  std::vector<std::size_t> modes(rows);
  for (std::size_t row = 1; row < rows; ++row)
    modes[row] = random.below(8) == 0 ? random.below(3) : modes[row - 1];
  table.add_text("mode", [&](std::size_t row) { return std::array{"idle", "wash", "spin"}[modes[row]]; });
  table.add("speed", [&](std::size_t row) { return std::array{5, 90, 40}[modes[row]] + noise(); });

  table.add("heat", [&](std::size_t row) {
    return 60 + 8 * std::sin(2 * std::numbers::pi * static_cast<double>(row) / 240) + noise();
  });
  table.add("latency", [&](std::size_t) { return std::exp(0.6 * noise()); });
  table.add("drift", [&, level = 0.0](std::size_t) mutable { return level += noise(); });
  table.add("packets", [&, total = 0.0](std::size_t) mutable { return total += 80 + random.below(41); });
  table.add("standby", [](std::size_t) { return 0; });
  return table;
}

Table groups(std::size_t signals, std::size_t rows, std::uint64_t seed) {
  Table table(rows);
  Random random(seed);
  for (std::size_t signal = 0; signal < signals; ++signal) {
    Random source(seed, 1 + signal % (signals / 4));
    table.add(fmt::format("v{}", signal), [&](std::size_t) { return normal(source) + 0.1 * normal(random); });
  }
  return table;
}

Events feed(Watcher& watcher, const Table& table, std::size_t first, std::size_t end,
            const WatchOptions& options) {
  Events events;
  for (std::size_t row = first; row < end; ++row)
    watcher.add(table.snapshot(row), {.snapshot = row, .time = static_cast<Time>(row) * kSecond}, row > 0,
                options, events);
  return events;
}

Events watch_all(const Table& table, const WatchOptions& options) {
  Watcher watcher;
  return feed(watcher, table, 0, table.rows(), options);
}

Events of_type(const Events& events, WatchEvent::Type type) {
  Events chosen;
  std::ranges::copy_if(events, std::back_inserter(chosen),
                       [&](const WatchEvent& event) { return event.type == type; });
  return chosen;
}

}  // namespace shoal::testing
