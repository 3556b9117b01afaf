#include "core/functions/disclosure.hpp"

#include <random>

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gmpxx.h>

namespace fetool::functions {
namespace {

using testing::HasSubstr;
using testing::Optional;
using Matrix = std::vector<std::vector<std::int64_t>>;

// Over the rationals, without the columns from `first` to `end`.
std::size_t exact_rank(const Matrix& rows, std::size_t first = 0, std::size_t end = 0) {
  std::vector<std::vector<mpq_class>> left;
  for (const auto& row : rows) {
    left.emplace_back(row.begin(), row.end());
  }
  std::size_t rank = 0;
  for (std::size_t column = 0; column < rows.front().size(); ++column) {
    const auto found = std::ranges::find_if(left, [&](auto& row) { return row[column] != 0; });
    if (found == left.end() || (column >= first && column < end)) {
      continue;
    }
    const std::vector<mpq_class> pivot = std::move(*found);
    left.erase(found);
    for (auto& row : left) {
      const mpq_class factor = row[column] / pivot[column];
      for (std::size_t i = 0; i < row.size(); ++i) {
        row[i] -= factor * pivot[i];
      }
    }
    ++rank;
  }
  return rank;
}

Disclosure disclosure_of(const Shape& shape, const Matrix& rows, const Seed& seed = {}) {
  Disclosure disclosure(shape, seed);
  for (const auto& row : rows) {
    disclosure.add(row);
  }
  return disclosure;
}

TEST(Disclosure, AgreesWithExactLinearAlgebra) {
  std::mt19937_64 random(1);
  std::size_t harmless = 0;
  std::size_t singled_out = 0;
  for (int trial = 0; trial < 400; ++trial) {
    const Shape shape{1 + random() % 5, 2 + random() % 4};
    const std::size_t entries = shape.entries();
    Matrix rows(1 + random() % entries, std::vector<std::int64_t>(entries));
    for (auto& row : rows) {
      std::ranges::generate(
          row, [&] { return random() % 2 == 0 ? 0 : static_cast<int>(random() % 3) - 1; });
    }
    Seed seed;
    seed[0] = static_cast<std::uint8_t>(trial);
    const auto middle = rows.begin() + std::ssize(rows) / 2;
    Disclosure found = disclosure_of(shape, {rows.begin(), middle}, seed);
    found.merge(disclosure_of(shape, {middle, rows.end()}, seed));

    const std::size_t rank = exact_rank(rows);
    ASSERT_EQ(found.span().rank(), rank);
    if (rank == entries || (entries >= 16 && 2 * rank > entries)) {
      ASSERT_TRUE(found.leak_by_rank());
      continue;
    }
    std::size_t client = 0;
    while (client < shape.clients &&
           exact_rank(rows, client * shape.length, (client + 1) * shape.length) == rank) {
      ++client;
    }
    if (client == shape.clients) {
      ASSERT_EQ(found.leak(), std::nullopt);
      ++harmless;
    } else {
      ASSERT_THAT(found.leak(), Optional(HasSubstr(fmt::format("client {}'s", client + 1))));
      ++singled_out;
    }
  }
  EXPECT_GT(harmless, 50);
  EXPECT_GT(singled_out, 50);
}

TEST(Disclosure, KeepsEveryBitOfLargeWeights) {
  constexpr std::int64_t most = INT64_MAX;
  const auto rank = [](const Matrix& rows) { return disclosure_of({3}, rows).span().rank(); };
  EXPECT_EQ(rank({{most, most - 1, 0}, {most - 1, most - 2, 0}}), 2);
  EXPECT_EQ(rank({{most, -most, 1}, {-1, 1, 0}, {most - 1, 1 - most, 1}}), 2);
  EXPECT_EQ(rank({{1L << 32, 0, 0}, {0, (1L << 61) - 1, 0}, {0, 0, (1L << 31) - 1}}), 3);
}

TEST(Disclosure, FindsCombinationsOfManyLongRows) {
  constexpr std::size_t length = 40'001;
  std::mt19937_64 random(2);
  Matrix rows(70, std::vector<std::int64_t>(length));
  std::vector<std::int64_t> combination(length);
  for (auto& row : rows) {
    const auto factor = static_cast<std::int64_t>(random() % 100);
    for (std::size_t i = 0; i < length; ++i) {
      row[i] = static_cast<std::int32_t>(random());
      combination[i] += factor * row[i];
    }
  }
  Disclosure found = disclosure_of({length}, rows);
  found.add(combination);
  EXPECT_EQ(found.span().rank(), rows.size());
  ++combination.back();
  found.add(combination);
  EXPECT_EQ(found.span().rank(), rows.size() + 1);
}

TEST(Disclosure, CountsQuadraticFormsThatAreAlgebraicallyIndependent) {
  const auto product = [](std::size_t i, std::size_t j) {
    std::vector<std::int64_t> matrix(9);
    matrix[3 * i + j] = 1;
    return matrix;
  };
  const Shape shape{.length = 3, .quadratic = true};
  const auto rank = [&](const Matrix& rows) { return disclosure_of(shape, rows).span().rank(); };
  EXPECT_EQ(rank({product(0, 1), product(1, 0)}), 1);
  EXPECT_EQ(rank({{0, 5, 0, -5, 0, 0, 0, 0, 0}}), 0);
  EXPECT_EQ(rank({product(0, 0), product(0, 1), product(1, 1)}), 2);
  EXPECT_THAT(disclosure_of(shape, {product(0, 1), product(1, 2), product(2, 0)}).leak(),
              Optional(HasSubstr("whole vector")));
}

}  // namespace
}  // namespace fetool::functions
