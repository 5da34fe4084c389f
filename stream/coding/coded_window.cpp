#include "stream/coding/coded_window.h"

#include <algorithm>
#include <utility>

namespace shoal {
namespace {

std::vector<Row> choose_rows(std::size_t size, std::vector<CodedVariable>& variables) {
  std::vector<std::pair<std::size_t, CodedSignal*>> with_gaps;
  std::vector<std::size_t> gaps_in_row(size);
  for (CodedVariable& variable : variables) {
    const std::vector<Symbol>& symbols = variable.signal.symbols;
    const std::size_t gaps = std::ranges::count(symbols, kAbsent);
    if (gaps == 0) continue;
    with_gaps.emplace_back(gaps, &variable.signal);
    for (std::size_t row = 0; row < size; ++row) gaps_in_row[row] += symbols[row] == kAbsent ? 1 : 0;
  }
  std::ranges::stable_sort(with_gaps, {}, [](const auto& entry) { return entry.first; });
  while (2 * static_cast<std::size_t>(std::ranges::count(gaps_in_row, 0U)) < size) {
    CodedSignal& worst = *with_gaps.back().second;
    with_gaps.pop_back();
    worst.unusable = Unusable::too_many_gaps;
    for (std::size_t row = 0; row < size; ++row) gaps_in_row[row] -= worst.symbols[row] == kAbsent ? 1 : 0;
  }
  std::vector<Row> rows;
  for (Row row = 0; row < size; ++row) {
    if (gaps_in_row[row] == 0) rows.push_back(row);
  }
  return rows;
}

}  // namespace

CodedWindow assemble_window(std::uint64_t first, std::size_t size, std::span<const Row> breaks,
                            std::vector<CodedVariable> variables) {
  std::ranges::sort(variables, natural_less, &CodedVariable::name);
  const std::vector<Row> rows = choose_rows(size, variables);

  CodedWindow window;
  WindowSummary& summary = window.summary;
  summary.first = first;
  summary.last = first + size - 1;
  summary.rows = rows.size();
  summary.breaks = breaks.size();
  for (Row kept = 1; kept < rows.size(); ++kept) {
    if (rows[kept] != rows[kept - 1] + 1 || std::ranges::binary_search(breaks, rows[kept]))
      window.observations.breaks.push_back(kept);
  }
  for (auto& [name, coding, signal] : variables) {
    Column column;
    if (!signal.unusable) {
      for (std::size_t kept = 0; kept < rows.size(); ++kept)
        signal.symbols[kept] = signal.symbols[rows[kept]];
      signal.symbols.resize(rows.size());
      column = make_column(std::move(signal.symbols));
    }
    if (column.alphabet < 2) {
      Unusable why = signal.unusable.value_or(Unusable::constant);
      const bool gaps = why == Unusable::mostly_missing || why == Unusable::too_many_gaps;
      if (gaps && signal.frozen_rows > size / 10) why = Unusable::frozen;
      summary.set_aside.push_back({std::move(name), why});
    } else {
      summary.variables.push_back(
          {std::move(name), std::move(coding), column.alphabet, signal.stray_texts, signal.frozen_rows});
      window.observations.frame.push_back(std::move(column));
    }
  }
  return window;
}

void find_named_groups(const std::map<std::string, std::vector<std::string>>& groups, CodedWindow& window) {
  const std::vector<AnalysedVariable>& variables = window.summary.variables;
  for (const auto& [name, wanted] : groups) {
    NamedGroup& group = window.summary.named_groups.emplace_back(NamedGroup{name, {}, {}});
    Members members;
    for (const std::string& member : wanted) {
      const auto found = std::ranges::find(variables, member, &AnalysedVariable::name);
      if (found == variables.end()) {
        group.missing.push_back(member);
      } else {
        members.push_back(static_cast<Variable>(found - variables.begin()));
      }
    }
    if (members.size() < 2) continue;
    std::ranges::sort(members);
    group.scored = window.observations.known.size();
    window.observations.known.push_back(std::move(members));
  }
}

}  // namespace shoal
