#include "kernels/cpu/held_column.h"

#include <algorithm>
#include <new>

namespace shoal::cpu {
namespace {

// Past this, planes take more room and time than the symbols themselves.
constexpr Symbol kLargestPlaneAlphabet = 32;

// Sets in `to` the bits that are set in a stretch of `from`.
void copy_bits(const std::uint64_t* from, std::size_t first, std::size_t length, std::uint64_t* to,
               std::size_t at) {
  while (length > 0) {
    const std::size_t taken = std::min({length, 64 - first % 64, 64 - at % 64});
    const std::uint64_t bits = from[first / 64] >> (first % 64) & (~std::uint64_t{0} >> (64 - taken));
    to[at / 64] |= bits << (at % 64);
    first += taken;
    at += taken;
    length -= taken;
  }
}

}  // namespace

AlignedWords zeroed_words(std::size_t count) {
  AlignedWords words = hwy::AllocateAligned<std::uint64_t>(count);
  if (!words) throw std::bad_alloc();
  std::fill_n(words.get(), count, 0);
  return words;
}

HeldColumn::HeldColumn(const Column& column, Variable variable, const Surrogates& surrogates)
    : column_(column),
      counts_(symbol_counts(column)),
      sum_(sum_of_counts(counts_.data(), counts_.size(), n_log_n_table(column.symbols.size())->data())),
      plans_(rearrangements(column, variable, surrogates)) {
  if (alphabet() <= kLargestPlaneAlphabet) make_planes();
}

void HeldColumn::make_planes() {
  const std::size_t rows = column_.symbols.size();
  const std::size_t words = plane_words(rows);
  words_per_copy_ = alphabet() * words;
  planes_ = zeroed_words(plans_.size() * words_per_copy_);
  std::uint64_t* data = planes_.get();
  for (std::size_t row = 0; row < rows; ++row) {
    data[column_.symbols[row] * words + row / 64] |= std::uint64_t{1} << (row % 64);
  }
  for (std::size_t copy = 1; copy < plans_.size(); ++copy) {
    for_each_stretch(copy, [&](std::size_t row, const Symbol* symbols, std::size_t length) {
      const auto first = static_cast<std::size_t>(symbols - column_.symbols.data());
      for (std::size_t plane = 0; plane < words_per_copy_; plane += words) {
        copy_bits(data + plane, first, length, data + copy * words_per_copy_ + plane, row);
      }
    });
  }
}

}  // namespace shoal::cpu
