#pragma once

#include <cmath>
#include <numeric>
#include <random>

#include "core/schemes/grote/decision.hpp"
#include "core/schemes/grote/search.hpp"
#include "support/isa.hpp"

namespace fetool::grote::test {

using Vector = std::vector<double>;

inline double inner(const Vector& a, const Vector& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

inline Vector unit(Vector vector) {
  const double norm = std::sqrt(inner(vector, vector));
  for (double& entry : vector) {
    entry /= norm;
  }
  return vector;
}

// All three parties in memory, with one grid, and the gallery in the clear beside it.
struct Site {
  explicit Site(const Task& task) : scheme(derive_parameters(task)) {}

  Seed fresh() { return ckks::derive_seed(fetool::test::seed_from(1), ++seeds); }

  Vector random_vector() {
    Vector vector(scheme.parameters.length);
    for (double& entry : vector) {
      entry = std::normal_distribution<double>()(generator);
    }
    return unit(vector);
  }
  Vector scoring(double score, const Vector& probe) {
    Vector other = random_vector();
    const double along = inner(other, probe);
    for (std::size_t i = 0; i < other.size(); ++i) {
      other[i] -= along * probe[i];
    }
    other = unit(other);
    for (std::size_t i = 0; i < other.size(); ++i) {
      other[i] = score * probe[i] + std::sqrt(1 - score * score) * other[i];
    }
    return other;
  }

  // Every position starts live.
  void enrol(std::vector<Vector> all) {
    templates = std::move(all);
    const std::size_t size = scheme.layout.block_size;
    words.assign(divide_up(templates.size(), size), ckks::Polynomial(scheme.block_words(), 0));
    blocks.clear();
    for (std::size_t first = 0; first < templates.size(); first += size) {
      const std::size_t count = std::min(size, templates.size() - first);
      Vector flat;
      for (std::size_t i = first; i < first + count; ++i) {
        flat.insert(flat.end(), templates[i].begin(), templates[i].end());
      }
      add_to_block(scheme, words[first / size], encrypt_templates(scheme, key, 0, flat, fresh()));
      blocks.push_back({words[first / size], std::vector<bool>(count, true)});
    }
  }
  void set_live(std::size_t position, bool live) {
    blocks[position / scheme.layout.block_size].live[position % scheme.layout.block_size] = live;
  }
  Decision search(const Vector& probe, const Observer& observer = {}) {
    const auto prepared = searcher.prepare(encrypt_probe(scheme, public_key, probe, fresh()));
    return decide(scheme, key, searcher.search(prepared, blocks, observer));
  }

  std::uint64_t seeds = 0;
  std::mt19937_64 generator{11};
  Scheme scheme;
  ckks::SecretKey key{scheme.context, fresh()};
  ckks::Sample public_key = ckks::make_public_key(scheme.context, key, fresh());
  ckks::SwitchingKeys keys = make_search_keys(scheme, key, fresh());
  Searcher searcher{scheme, keys};
  std::vector<Vector> templates;
  std::vector<ckks::Polynomial> words;
  std::vector<Block> blocks;
};

}  // namespace fetool::grote::test
