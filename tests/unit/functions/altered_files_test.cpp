// Files whose checksums are right and whose points are not.
#include <gtest/gtest.h>
#include <sodium.h>

#include "cli/commands/dispatch.hpp"
#include "core/format/file_reader.hpp"
#include "core/format/file_writer.hpp"
#include "math/pairing/known_values.hpp"
#include "support/support.hpp"

namespace fetool {
namespace {

class SilentConsole final : public Console {
 public:
  void note(const std::string& /*text*/) override {}
  void warn(const std::string& /*text*/) override {}
  void tell(const std::string& /*text*/) override {}
  SecretBytes ask_passphrase(const std::string& /*file*/, bool /*is_new*/) override { return {}; }
};

// A copy of one scheme's released files, ready to decrypt.
class Released {
 public:
  explicit Released(const std::string& scheme) {
    std::filesystem::copy(test::project_folder() / "tests/bats/released" / scheme, folder_.path());
    if (scheme == "multi-client") {
      test::write_file(folder_ / "x.csv", "5\n");
      test::write_file(folder_ / "y.csv", "3,-4\n");
      run("join", {"client-1.key"}, {"client-2.pub"}, "");
      run("keygen", {"client-1.key"}, {"y.csv"}, "1.share");
      run("encrypt", {"client-1.key"}, {"x.csv"}, "1.ct", {{"label", "round"}});
      keys_ = {"1.share", "2.share"};
      ciphertexts_ = {"1.ct", "2.ct"};
    }
  }

  void decrypt() const { run("decrypt", keys_, ciphertexts_, "out"); }

  // Changes the last `size` bytes of the file's last chunk.
  void alter(const std::string& name, std::size_t size,
             const std::function<void(std::span<std::uint8_t>)>& change) const {
    FileReader in(Source::open(folder_ / name));
    const HeldChunks chunks = in.hold_chunks();
    OutputFile file(folder_ / name, {.replace = true, .durable = false});
    FileWriter out(file, in.header());
    for (std::size_t i = 0; i < chunks.size(); ++i) {
      Bytes chunk(chunks[i].begin(), chunks[i].end());
      if (i + 1 == chunks.size()) {
        change(std::span(chunk).last(size));
      }
      out.chunk(chunk);
    }
    out.finish();
    file.commit();
  }

 private:
  using Names = std::vector<std::string>;

  void run(const char* verb, const Names& keys, const Names& inputs, const std::string& output,
           const Options& options = {}) const {
    Request request{.verb = verb, .options = options};
    for (const std::string& name : keys) {
      request.key_paths.push_back(folder_ / name);
    }
    for (const std::string& name : inputs) {
      request.operands.push_back(folder_ / name);
    }
    if (!output.empty()) {
      request.output = folder_ / output;
    }
    SilentConsole console;
    run_step(request, console);
  }

  test::TempFolder folder_;
  Names keys_{"y.key"};
  Names ciphertexts_{"x.ct"};
};

struct LastPoint {
  const char* scheme;
  const char* file;
  const test::KnownPoints* group;
};

constexpr const test::KnownValues& bls = test::known_values[0];
constexpr std::array<LastPoint, 6> last_points{{{"function-hiding", "x.ct", &bls.g1},
                                                {"function-hiding", "y.key", &bls.g2},
                                                {"quadratic", "x.ct", &bls.g2},
                                                {"quadratic", "y.key", &bls.g1},
                                                {"multi-client", "2.ct", &bls.g1},
                                                {"multi-client", "2.share", &bls.g2}}};

TEST(AlteredPairingFiles, AreRefusedWithTheirCause) {
  for (const LastPoint& place : last_points) {
    SCOPED_TRACE(std::string(place.scheme) + " " + place.file);
    const Released files(place.scheme);
    files.decrypt();
    const auto expect_refusal = [&](std::string_view hex, const std::string& cause) {
      files.alter(place.file, hex.size() / 2, [&](std::span<std::uint8_t> point) {
        sodium_hex2bin(point.data(), point.size(), hex.data(), hex.size(), nullptr, nullptr,
                       nullptr);
      });
      test::expect_error(Failure::bad_input, cause, [&] { files.decrypt(); });
    };
    const std::string file = place.file;
    expect_refusal(place.group->off_curve, file + ": a point is not on the curve");
    expect_refusal(place.group->outside_subgroup, file + ": a point is outside the subgroup");
    expect_refusal(place.group->hash, "the result for key 1 is outside the range");
  }
}

TEST(AlteredPairingFiles, MayNotHoldAWeightBeyondTheBound) {
  const Released files("quadratic");
  files.alter("y.key", 8 + 2 * 48, [](std::span<std::uint8_t> weight) { weight[0] = 10; });
  test::expect_error(Failure::bad_input, "a weight is outside the bound", [&] { files.decrypt(); });
}

}  // namespace
}  // namespace fetool
