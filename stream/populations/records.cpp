#include "stream/populations/records.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <utility>

#include "kernels/random.h"
#include "stream/coding/policies.h"
#include "stream/record/status.h"

namespace shoal {
namespace {

// A tuple is known by a 64-bit hash.
std::uint64_t extended(std::uint64_t kind, std::uint64_t attribute) {
  return Random::mix(Random::mix(kind + 1) ^ attribute);
}

void set_aside(const std::string& column, std::string_view why, Census& census) {
  census.caveats.push_back(fmt::format("Set aside column {}: {}.", in_quotes(column), why));
}

// Nothing for a column that is set aside.
std::optional<std::vector<Symbol>> attribute_of(const Signal& column, CodingRule rule, bool alone,
                                                Census& census) {
  constexpr std::size_t kFewestIds = 10;
  const std::vector<Value>& values = column.values;
  const std::size_t present = values.size() - std::ranges::count_if(values, &Value::is_missing);
  if (2 * present < values.size()) {
    set_aside(column.name, "most rows have no value", census);
    return std::nullopt;
  }
  if (rule.method == Method::change || rule.method == Method::trend)
    throw SettingsError("coding.method: records have no order in time; use auto, symbols or quantile");
  Encoder encoder;
  if (auto symbols = bin_attribute(column, rule, encoder); symbols && encoder.method == Method::quantile) {
    census.caveats.push_back(fmt::format("Cut column {} into {} over all populations.",
                                         in_quotes(column.name), counted(encoder.edges.size() + 1, "bin")));
    return symbols;
  }
  if (const std::size_t texts = std::ranges::count_if(values, &Value::is_text);
      texts > 0 && 2 * texts < present) {
    census.caveats.push_back(fmt::format("Took {} among the numbers of {} as symbols like them.",
                                         counted(texts, "text value"), in_quotes(column.name)));
  }
  Ranks ranks = rank_values(values, values.size()).value();
  if (rule.method == Method::automatic && !alone && ranks.distinct.size() == present &&
      present >= kFewestIds) {
    set_aside(column.name, "no value repeats, as in an id", census);
    return std::nullopt;
  }
  return std::move(ranks.symbols);
}

using Alleles = std::array<Value, 2>;

// An unknown allele is missing. Nothing if the text is no genotype.
std::optional<Alleles> parse_genotype(std::string_view text) {
  const std::size_t bar = text.find_first_of("/|");
  if (text == "." || text == "-") return Alleles{};
  if (bar == std::string_view::npos || bar != text.find_last_of("/|")) return std::nullopt;
  const auto allele = [](std::string_view name) {
    return trimmed(name) == "." || trimmed(name) == "-" ? Value() : Value::parse(name);
  };
  return Alleles{allele(text.substr(0, bar)), allele(text.substr(bar + 1))};
}

// Nothing for a column that mostly holds something else.
std::optional<std::vector<Alleles>> locus_of(const Signal& column, const Spellings& spellings) {
  std::vector<Alleles> locus;
  std::size_t genotypes = 0;
  std::vector<std::size_t> strays;
  for (const Value value : column.values) {
    const std::optional<Alleles> alleles =
        value.is_missing() ? Alleles{} : parse_genotype(spellings.at(value.sort_key()));
    if (!alleles) strays.push_back(locus.size());
    locus.push_back(alleles.value_or(Alleles{}));
    genotypes += locus.back()[0].is_missing() ? 0 : 1;
  }
  if (genotypes <= strays.size()) return std::nullopt;
  if (strays.empty()) return locus;
  throw InputError(fmt::format("record {}, column {}: expected two alleles, such as 136/146, but found {}",
                               strays.front() + 1, in_quotes(column.name),
                               in_quotes(spellings.at(column.values[strays.front()].sort_key()))));
}

// How many gametes differ; 0 if an allele is unknown.
std::uint64_t distinct_gametes(const std::vector<std::vector<Alleles>>& loci, std::size_t row) {
  std::uint64_t gametes = 1;
  for (const std::vector<Alleles>& locus : loci) {
    const auto [first, second] = locus[row];
    if (first.is_missing() || second.is_missing()) return 0;
    if (first != second) gametes *= 2;
  }
  return gametes;
}

}  // namespace

void count_rows(const Window& table, const CodingRules& coding, const Members& populations, Census& census) {
  std::vector<std::uint64_t> kinds(table.rows);
  std::vector<bool> incomplete(table.rows);
  for (const Signal& column : table.signals) {
    const auto symbols =
        attribute_of(column, coding.rule_for(column.name), table.signals.size() == 1, census);
    if (!symbols) continue;
    census.attributes.push_back(column.name);
    for (std::size_t row = 0; row < table.rows; ++row) {
      kinds[row] = extended(kinds[row], (*symbols)[row]);
      if ((*symbols)[row] == kAbsent) incomplete[row] = true;
    }
  }
  if (census.attributes.empty()) throw InputError("no column is left to compare the populations by");
  for (std::size_t row = 0; row < table.rows; ++row) {
    if (incomplete[row]) continue;
    census.tallies.push_back({kinds[row], populations[row], 1});
    ++census.sizes[populations[row]];
  }
}

void count_gametes(const Window& table, const Spellings& spellings, const Members& populations,
                   Census& census) {
  std::vector<std::vector<Alleles>> loci;
  for (const Signal& column : table.signals) {
    if (auto locus = locus_of(column, spellings)) {
      loci.push_back(std::move(*locus));
      census.attributes.push_back(column.name);
    } else {
      set_aside(column.name, "it holds no genotypes", census);
    }
  }
  if (loci.empty()) throw InputError("no column holds genotypes, which are written like 136/146");
  std::uint64_t total = 0;
  for (std::size_t row = 0; loci.size() <= kMaxLoci && row < table.rows; ++row)
    total += distinct_gametes(loci, row);
  if (loci.size() > kMaxLoci || total > kMaxGametes) {
    throw InputError(
        fmt::format("{} loci make too many gametes: the limits are {} loci and {} gametes in all; "
                    "leave some loci out with populations.ignore",
                    loci.size(), kMaxLoci, with_commas(kMaxGametes)));
  }
  std::vector<RecordTally>& tallies = census.tallies;
  tallies.reserve(total);
  for (std::size_t row = 0; row < table.rows; ++row) {
    const std::uint64_t distinct = distinct_gametes(loci, row);
    if (distinct == 0) continue;
    ++census.sizes[populations[row]];
    // A homozygous locus gives the same gamete twice.
    const std::size_t start = tallies.size();
    tallies.push_back({0, populations[row], (std::uint64_t{1} << loci.size()) / distinct});
    for (const std::vector<Alleles>& locus : loci) {
      const auto [first, second] = locus[row];
      for (std::size_t i = start, end = tallies.size(); i < end; ++i) {
        if (first != second)
          tallies.push_back(
              {extended(tallies[i].kind, second.sort_key()), populations[row], tallies[i].count});
        tallies[i].kind = extended(tallies[i].kind, first.sort_key());
      }
    }
  }
}

}  // namespace shoal
