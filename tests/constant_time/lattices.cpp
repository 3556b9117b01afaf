// Sizes are the least that take every path, and that make several tasks of each parallel loop.
#include <numeric>
#include <string>

#include "constant_time/watch.hpp"
#include "core/math/ring/automorphism.hpp"
#include "core/math/ring/centred_lift.hpp"
#include "core/math/ring/packing.hpp"
#include "core/math/ring/primes.hpp"
#include "core/protocols/iris/scheme.hpp"
#include "core/random/system.hpp"
#include "core/random/ternary.hpp"
#include "core/schemes/bgv/decrypt.hpp"
#include "core/schemes/bgv/encrypt.hpp"
#include "core/schemes/fss/sign_gate.hpp"
#include "core/schemes/grote/decision.hpp"
#include "core/schemes/grote/repack.hpp"
#include "core/schemes/rlwe/serial.hpp"

namespace fetool::watch {
namespace {

using random::fresh_seed;
using Integers = std::vector<std::int32_t>;

// Correct, but far too small to be secure.
rlwe::Parameters small_lattice(const rlwe::Task& task) {
  rlwe::Parameters parameters = rlwe::derive_parameters(task);
  parameters.degree = kernels::ntt_block;
  return parameters;
}

void ring_operations(std::size_t degree, double modulus_bits) {
  step("ring of degree " + std::to_string(degree));
  const ring::Ring ring(degree, ring::primes_for_modulus(modulus_bits, degree));
  random::Stream stream(fresh_seed(), 0, 0);
  SecretBuffer<std::uint32_t> a(ring.words());
  SecretBuffer<std::uint32_t> b(ring.words());
  ring.sample_uniform(a, stream);
  ring.evaluate(b, concealed(std::vector<std::int64_t>(degree, -5)));
  ring.evaluate(b, concealed(std::vector<std::int64_t>(degree, -5)), 5);
  ring.prepare(b);
  for (std::size_t i = 0; i < ring.limbs(); ++i) {
    const ring::Residues x = ring.limb(a, i);
    const ring::Residues y = ring.limb(b, i);
    ring[i].multiply(x, x, y);
    ring[i].multiply(x, x, y, x);
    ring[i].scale(x, x, ring[i].constant(3), y);
    ring[i].add(x, x, y);
    ring[i].subtract(y, x, y);
    ring[i].inverse(x);
    expect_secret(std::array{ring[i].dot(x, y)});
    ByteWriter out;
    ring::write_packed(out, x, ring[i]);
    ByteReader in(out.view(), "residues");
    ring::read_packed(in, y, ring[i]);
    expect_secret(y);
  }
  ring::Automorphism(degree, 5).apply(a, b);
  ring::CentredLift(ring, 0, a).evaluate(ring.limb(b, 0), ring[0]);
  expect_secret(ring.limb(b, 0));
}

}  // namespace

void samplers() {
  random::Stream stream(fresh_seed(), 0, 0);
  std::vector<std::int64_t> samples(1001);
  // No stride, one that shares the coin's word, and two that do not.
  for (const double sigma : {1.5, 3.2, 2049.0, 516752823.0, 0x1p52}) {
    step("Gaussian of width " + std::to_string(sigma));
    random::Gaussian(sigma).sample(stream, samples);
    expect_secret(std::span(samples).first(1));
    expect_secret(std::span(samples).last(1));

    step("lean Gaussian of width " + std::to_string(sigma));
    const random::NoiseKey key(fresh_seed(), random::Expansion::aes);
    std::vector<std::int64_t> lean(301);
    random::NoiseStream(key, 0, 0).sample(random::Gaussian(sigma), lean);
    expect_secret(std::span(lean).first(1));
    expect_secret(std::span(lean).last(1));
  }

  step("ternary");
  random::sample_ternary(stream, samples);
  expect_secret(samples);

  step("uniform below a bound");
  std::vector<std::uint32_t> residues(1001);
  stream.fill_below(residues, 136888321);
  expect_secret(residues);
}

void rings() {
  ring_operations(256, 80);
  for (std::size_t degree = 512; degree <= 8192; degree *= 2) {
    ring_operations(degree, 28);
  }
}

void rlwe_scheme() {
  // Function keys of 32 bits, and of 64.
  for (const rlwe::Task& task : {rlwe::Task{35, 3, 3}, rlwe::Task{3, 1000, 100000}}) {
    step("rlwe: keys");
    const rlwe::Scheme scheme(small_lattice(task));
    const rlwe::KeyPair keys = rlwe::generate_keys(scheme, fresh_seed());
    expect_secret(keys.public_key.row(0, 0));
    expect_secret(rlwe::keys_on_demand(scheme, fresh_seed(), random::quickest_expansion())
                      .public_key.row(1, 0));

    step("rlwe: function keys");
    auto function_keys = rlwe::derive_function_keys(scheme, keys.master_key,
                                                    concealed(Integers(2 * task.length, -2)));
    ByteWriter out;
    rlwe::write_function_secret(out, scheme.parameters, function_keys[0].secret);
    ByteReader in(out.view(), "key");
    function_keys[0].secret = rlwe::read_function_secret(in, scheme.parameters);
    expect_secret(function_keys[0].secret);

    for (const std::size_t count : {1, 3, 40, 256}) {
      step("rlwe: encrypt and decrypt a batch of " + std::to_string(count));
      const rlwe::Ciphertext ciphertext = rlwe::encrypt(
          scheme, keys.public_key, concealed(Integers(count * task.length, 1)), fresh_seed());
      publish(ciphertext.ct0);
      publish(ciphertext.body);
      expect_secret(rlwe::decrypt(scheme, ciphertext, function_keys));
    }
  }
}

void iris_client() {
  step("iris: enrol");
  iris::Settings settings;
  settings.layout = iris::find_layout("2x9x2");
  settings.parameters = small_lattice({settings.bits(), 1, 1});
  const iris::Scheme scheme(settings);
  const SecretBytes bits(settings.bits(), 1);
  const iris::Template eye{concealed(bits), concealed(bits)};
  const login::Token token = login::Token::fresh({}, {});
  const iris::Record record = iris::make_record(scheme, token, eye);
  expect_secret(record.padded_code);
  expect_secret(record.function_secret);

  step("iris: keys for an attempt");
  const iris::AttemptKeys keys = iris::make_attempt_keys(scheme, record.padded_code);
  expect_secret(keys.function_secret);

  step("iris: answer a challenge");
  const iris::Counts counts =
      iris::count_bits(scheme, token, record.padded_mask, &keys.public_key, eye);
  expect_secret(counts.overlaps);
  expect_secret(counts.ciphertext.value().ct0);
}

void bgv_scheme() {
  step("bgv: keys");
  const bgv::Parameters parameters{256, {136888321, 133644289, 133513217, 132825089}, 16};
  const bgv::Context context(parameters, bgv::Layout(parameters.degree, 20, 8));
  const bgv::Keys keys = bgv::generate_keys(context, fresh_seed());
  ByteWriter out;
  bgv::write_key(out, context, keys.shares[0]);
  ByteReader in(out.view(), "share");
  expect_secret(bgv::read_key_share(in, context, 0).square);

  step("bgv: encrypt");
  const auto probes =
      bgv::encrypt_probes(context, keys.public_key, concealed(Integers(40, 3)), fresh_seed());
  const auto blocks =
      bgv::encrypt_templates(context, keys.public_key, concealed(Integers(800, -3)), fresh_seed());
  expect_secret(probes[1].slab(0));
  expect_secret(blocks[1].slab(0));

  step("bgv: score and decrypt to shares");
  std::vector<ByteWriter> slabs(blocks[0].slabs().count);
  for (std::size_t slab = 0; slab < slabs.size(); ++slab) {
    blocks[0].write_slab(slabs[slab], slab);
  }
  const std::array<bgv::Slots, 1> slots{{{0, 5, 31}}};
  std::vector<bgv::EncryptedScores> scores;
  bgv::score(
      context, probes, slots,
      [&](std::size_t /*block*/, std::size_t slab) { return slabs[slab].view(); }, scores);
  for (const bgv::KeyShare& share : keys.shares) {
    bgv::Decryptor decryptor(context, share);
    std::array<std::uint32_t, 3> score_shares{};
    decryptor.share_scores(scores[0], score_shares);
    expect_secret(score_shares);
    Integers template_shares(60);
    decryptor.share_templates(blocks[0], 2, slots[0], template_shares);
    expect_secret(template_shares);
  }
}

void comparison_gates() {
  const std::array seeds{fresh_seed(), fresh_seed()};
  for (const unsigned bits : {fss::SignGate::least_bits, 18U}) {
    step("gate of " + std::to_string(bits) + " bits: deal");
    const fss::SignGate gate(bits);
    Bytes corrections(gate.correction_bytes());
    gate.deal(seeds, 1, corrections);
    gate.deal(seeds, 0, corrections);
    publish(corrections);

    step("gate: mask");
    auto shares = concealed(std::vector<std::uint32_t>(3 * fss::batch_size, 9));
    gate.mask(seeds[0], 5, shares);
    expect_secret(shares);

    step("gate: evaluate");
    fss::Batch<std::uint32_t> opened{};
    std::iota(opened.begin(), opened.end(), 60);
    for (const unsigned holder : {0, 1}) {
      expect_secret(gate.evaluate(holder, seeds[holder], 0, corrections, opened));
    }
  }
}

void grote_scheme() {
  step("grote: keys");
  grote::Parameters parameters{{8, 0.5, 16}, ckks::make_parameters(256, 6, 2)};
  parameters.diagonals = 2;
  parameters.grid = 16;
  const grote::Scheme scheme(parameters);
  const ckks::SecretKey key(scheme.context, fresh_seed());
  const ckks::Sample public_key = ckks::make_public_key(scheme.context, key, fresh_seed());
  publish(public_key.body);
  expect_secret(grote::make_search_keys(scheme, key, fresh_seed()).begin()->second.back().body);

  step("grote: encrypt");
  const auto vectors = concealed(std::vector(3 * parameters.length, 0.25));
  const ckks::Ciphertext probe = grote::encrypt_probe(
      scheme, public_key, std::span(vectors).first(parameters.length), fresh_seed());
  ckks::Polynomial block(scheme.block_words(), 0);
  grote::add_to_block(scheme, block,
                      grote::encrypt_templates(scheme, key, 1, vectors, fresh_seed()));
  publish(block);
  publish(probe.parts[0]);
  publish(probe.parts[1]);

  step("grote: decrypt and decide");
  expect_secret(ckks::decrypt(scheme.context, key, probe));
  grote::decide(scheme, key, probe);
  // A lit row and column, under both poolings.
  ckks::Slots indicators(scheme.layout.slots);
  indicators[scheme.layout.row_slot(1)] = indicators[scheme.layout.column_slot(2)] = 1;
  for (const grote::Pooling pooling : {grote::Pooling::exact, grote::Pooling::power}) {
    parameters.pooling = pooling;
    grote::read_indicators(parameters, concealed(indicators));
  }

  step("grote: pad and re-encrypt");
  const Seed pad = fresh_seed();
  const std::vector<std::uint32_t> live{1, 3};
  const auto padded = grote::pad_block(scheme, block, pad);
  const ckks::SecretKey next_key(scheme.context, fresh_seed());
  grote::Reencryptor provider(scheme, key, next_key, fresh_seed());
  provider.absorb(padded, live);
  grote::NewBlock diagonals = provider.finish().at(0);
  expect_secret(padded[0].parts[0]);
  expect_secret(diagonals[0].body);
  publish(diagonals[0].body);

  step("grote: take the pad off");
  grote::PadRemover(scheme, 1, [&](std::size_t /*index*/) {
    return grote::PadRemover::OldBlock{pad, live};
  }).unpad(diagonals);
  expect_secret(diagonals[0].body);
}

}  // namespace fetool::watch
