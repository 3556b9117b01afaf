#include "constant_time/watch.hpp"
#include "core/kernels/isa.hpp"
#include "core/math/pairing/generic/montgomery.hpp"
#include "core/random/system.hpp"
#include "core/schemes/function_hiding/function_hiding.hpp"
#include "core/schemes/multi_client/multi_client.hpp"
#include "core/schemes/quadratic/quadratic.hpp"

namespace fetool::watch {
namespace {

const pairing::Curve& curve_called(std::string_view name) {
  const pairing::Curve& curve = *pairing::find_curve(name);
  // valgrind runs the ADX instructions, but says that it has none.
  pairing::mulx_in_use =
      pairing::mulx_in_use || (under_valgrind() && kernels::active_isa() != kernels::Isa::portable);
  return curve;
}

// Gives a secret point.
template <class Point>
Point group_operations(const pairing::Curve& curve, const pairing::Group<Point>& group) {
  const pairing::Scalars factors = curve.fresh_scalars(2);
  const auto weights = concealed(std::vector<std::int64_t>{-300, 0});
  pairing::Points<Point> points = group.lift(factors);
  expect_secret(points);
  expect_secret(group.multiply(group.generator(), factors[0]).words);
  expect_secret(group.fixed_base(points[0])(factors[1]).words);
  expect_secret(group.weighted_sums(points, weights, 300));
  expect_secret(group.hash(bytes_of(weights), "domain").words);
  points[1] = group.add(points[0], group.negate(points[0]));
  points.resize(4);
  points[2] = points[3] = points[0];  // As many as fill AVX2's lanes.
  ByteWriter out;
  group.write(out, points);
  ByteReader in(out.view(), "points");
  points = group.read(in, points.size());
  expect_secret(points);
  return points[0];
}

}  // namespace

void curves() {
  for (const std::string& name : pairing::curve_names()) {
    step(name + ": scalars");
    const pairing::Curve& curve = curve_called(name);
    const pairing::Scalar a = curve.fresh_scalars(1)[0];
    const pairing::Scalar b = curve.scalar(concealed(std::array<std::int64_t, 1>{-5})[0]);
    expect_secret(((a + b) * (a - b)).inverse().number());

    step(name + ": G1");
    const pairing::G1 p = group_operations(curve, curve.g1());
    step(name + ": G2");
    const pairing::G2 q = group_operations(curve, curve.g2());
    step(name + ": pairing");
    expect_secret(curve.pair(p, q).words);
    if (name == pairing::curve_names().back()) {
      step(name + ": rows of pairings");
      expect_secret(curve.pair_rows(std::vector(36, p), std::vector(12, q)));
    }
  }
}

// They are the same code on either curve, and the last is the quicker.
void pairing_schemes() {
  const pairing::Curve& curve = curve_called(pairing::curve_names().back());
  const auto values = concealed(std::vector<std::int64_t>{3, -2, 0, 1});
  const auto x = std::span(values).first(2);

  step("function-hiding");
  const function_hiding::MasterKey basis(curve, x.size(), random::fresh_seed());
  expect_secret(basis.encrypt(x));
  expect_secret(basis.derive_key(x));

  step("quadratic");
  const quadratic::MasterKey master(curve, x.size(), random::fresh_seed());
  const quadratic::PublicKey key = master.public_key();
  publish(key.a);
  publish(key.b);
  const quadratic::Decryptor decryptor(curve, key, master.derive_key(values), 3);
  expect_secret(decryptor.evaluate(quadratic::encrypt(curve, key, x, 3)).words);

  step("multi-client: public keys");
  const Seed seed = random::fresh_seed();
  const std::array roster{multi_client::public_key(seed),
                          multi_client::public_key(random::fresh_seed())};
  publish(roster);

  step("multi-client");
  const multi_client::Client client(curve, x.size(), seed, roster, 0, "group");
  expect_secret(client.encrypt("label", x, 3));
  expect_secret(client.share(values));
}

}  // namespace fetool::watch
