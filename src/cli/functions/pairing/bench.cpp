#include "cli/functions/pairing/bench.hpp"

#include "cli/commands/presets.hpp"
#include "cli/functions/pairing/rows.hpp"
#include "core/random/system.hpp"

namespace fetool::pairing {
namespace {

void bench_pairing(const Curve& curve, bool brief_parts_too, Bench& bench) {
  for (const Part& part : curve.parts()) {
    if (part.is_brief && !brief_parts_too) {
      continue;
    }
    const int repeats = part.is_brief ? 100 : 1;
    bench.time((part.is_brief ? "100 x " : "") + part.name, 0, [] {},
               [&] {
                 for (int i = 0; i < repeats; ++i) {
                   part.run();
                 }
               });
    Bench::require_correct(part.is_right(), part.name);
  }
  const Scalars k{curve.scalar(-123'456), curve.scalar(789)};
  const G1 p = curve.g1().lift(k)[0];
  const G2 q = curve.g2().lift(k)[1];
  const Gt value = bench.measure("pairing", 0, [&] { return curve.pair(p, q); });
  const Gt base = curve.pair(curve.g1().generator(), curve.g2().generator());
  Bench::require_correct(value == curve.power(base, -123'456L * 789) && value != base, "pairing");
}

template <class Point>
void bench_group(const Curve& curve, const Group<Point>& group, const std::string& name,
                 Bench& bench) {
  const Scalars k = curve.fresh_scalars(1);
  const Point product = bench.measure(name + " multiply by a secret", 0,
                                      [&] { return group.multiply(group.generator(), k[0]); });
  const Point lifted =
      bench.measure(name + " multiply the generator", 0, [&] { return group.lift(k)[0]; });
  Bench::require_correct(group.equal(product, lifted), name + " multiply");

  const Point hashed = bench.measure(name + " hash", 0, [&] { return group.hash({}, "bench"); });
  ByteWriter encoded;
  group.write(encoded, {&hashed, 1});
  const Point read = bench.measure(name + " read and check", group.encoded_size(), [&] {
    ByteReader in(encoded.view(), name);
    return group.read(in, 1)[0];
  });
  Bench::require_correct(group.equal(read, hashed) && !group.equal(read, group.identity()),
                         name + " hash");
}

void bench_parts(const Options& options, Bench& bench) {
  bench.settings = options.choice("params", curve_names()).value_or(curve_names().front());
  const Curve& curve = *find_curve(bench.settings);
  bench_pairing(curve, true, bench);
  bench_group(curve, curve.g1(), "G1", bench);
  bench_group(curve, curve.g2(), "G2", bench);

  constexpr std::int64_t bound = std::int64_t{1} << 30;
  const Gt base = curve.pair(curve.g1().generator(), curve.g2().generator());
  const Gt furthest = curve.power(base, -bound);
  const Result found = bench.measure("logarithm of 2^30, with its table", 0,
                                     [&] { return Logarithm(curve, base, bound).find(furthest); });
  Bench::require_correct(found == -bound, "the logarithm");
}

}  // namespace

Workflow parts_benchmark() {
  return {.name = "pairing", .setup_options = {params_option}, .bench = bench_parts};
}

Settings start_bench(const Traits& traits, const Options& options, Bench& bench) {
  Options with_preset = options;
  with_preset.set("params", options.text("params").value_or(curve_names().front()));
  Settings settings = settings_from_json(traits, choose_params(traits, with_preset));
  bench.settings =
      fmt::format("{}, {}length {}, bounds {} and {}", settings.curve->name(),
                  traits.has_clients ? fmt::format("{} clients, ", settings.clients) : "",
                  settings.task.length, settings.task.x_units, settings.task.y_units);
  bench_pairing(*settings.curve, false, bench);
  return settings;
}

SecretBuffer<std::int64_t> random_row(std::size_t count, std::int64_t bound) {
  SecretBuffer<std::int64_t> values(count);
  random::system_bytes({reinterpret_cast<std::uint8_t*>(values.data()), 8 * count});
  for (std::int64_t& value : values) {
    value %= bound + 1;
  }
  return values;
}

}  // namespace fetool::pairing
