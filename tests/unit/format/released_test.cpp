// Every kind of file is either committed in tests/bats/released, or too large for that and pinned
// here. A pin is the digest of the chunks that the released code made from the same seeds. Those
// of grote's two re-keying messages are of the form with `pads`; 0.2.0's are refused.
#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "cli/commands/registry.hpp"
#include "cli/input/image/image_reader.hpp"
#include "cli/protocols/ltp/settings.hpp"
#include "core/base/text.hpp"
#include "core/biometrics/ltp/features.hpp"
#include "core/format/message.hpp"
#include "core/protocols/grote/messages.hpp"
#include "core/protocols/grote/protocol.hpp"
#include "core/protocols/grote/search_keys.hpp"
#include "core/protocols/grote/settings.hpp"
#include "core/protocols/iris/settings.hpp"
#include "core/protocols/ltp/messages.hpp"
#include "core/protocols/ltp/protocol.hpp"
#include "core/protocols/monchi/gallery.hpp"
#include "core/schemes/bgv/encrypt.hpp"
#include "core/schemes/ckks/serial.hpp"
#include "core/schemes/grote/decision.hpp"
#include "core/schemes/grote/search.hpp"
#include "core/schemes/paillier_face/shuffle.hpp"
#include "core/schemes/rlwe/serial.hpp"
#include "support/isa.hpp"
#include "support/site.hpp"

namespace fetool {
namespace {

using test::seed_from;
using DigestByKind = std::map<std::string, std::string>;

// Signatures and sealed boxes differ from run to run, so a pin leaves them out, and with them any
// enclosed message. released.bats checks where those stand among the chunks.
const DigestByKind& pins_of(const std::string& scheme) {
  static std::map<std::string, DigestByKind> pins{
      {"iris-keyserver", {{"attempt-keys", "1fc99bac2e7bdc67427d46f585538507"}}},
      {"ltp",
       {{"enrolment", "57e60af667baffb250869e8d19b15015"},
        {"reference", "31aecd050dc7418c4c09a65e74f22ce8"}}},
      {"monchi",
       {{"new-keys", "d4fba41efa5658e65222613ee9eb1916"},
        {"new-public-key", "57c08cb1bf9617e4d6eefd57563b1b6e"},
        {"key-update", "57c08cb1bf9617e4d6eefd57563b1b6e"},
        {"old-gallery", "3cb4f1051586d02a71ca280011215b18"},
        {"gallery-share", "8207bc6ba31366cd86dce8d949e73a26"}}},
      {"grote",
       {{"search-keys", "856919e98a51c1ab7953cbedc3d5e034"},
        {"new-public-key", "a7a7f16ce89c490895cc92fc449b4e06"},
        {"key-update", "a7a7f16ce89c490895cc92fc449b4e06"},
        {"gallery-block", "b51de3efc6c42b1534afa93e30d0cc9b"},
        {"probe", "20f3c85a09e85401202bd4c8f79f4721"},
        {"job", "20f3c85a09e85401202bd4c8f79f4721"},
        {"indicators", "d1fe67576c45d659e377e7978c061231"},
        {"old-gallery", "833a29ca9395a9a3a830dbd9a97582b5"},
        {"new-gallery", "a2b6c42fa4072cf1adc6b6ed5e8c0158"}}}};
  return pins[scheme];
}

class ChunkDigest final : public ChunkWriter {
 public:
  ChunkDigest() = default;
  explicit ChunkDigest(ByteView only_chunk) { chunk(only_chunk); }

  void chunk(ByteView bytes) override { so_far_ = digest_of({so_far_, bytes}); }
  std::string hex() const { return to_hex(so_far_).substr(0, 32); }

 private:
  Digest so_far_{};
};

std::filesystem::path released_folder() {
  return test::project_folder() / "tests/bats/released";
}

struct ReleasedFile {
  explicit ReleasedFile(std::string_view name)
      : file(Source::open(released_folder() / "v1" / name)), chunks(file.hold_chunks()) {}

  const Setup& setup() const { return file.header().setup; }

  FileReader file;
  HeldChunks chunks;
};

void note_kinds(Source source, std::set<std::string>& found) {
  if (!is_container(source)) {
    return;
  }
  FileReader file(std::move(source));
  found.insert(file.header().setup.scheme + ' ' + file.header().kind);
  while (auto chunk = file.next_fields()) {
    note_kinds(Source::from_memory(chunk->rest(), file.name()), found);
  }
}

TEST(Released, EveryKindOfFileIsCommittedOrPinned) {
  std::set<std::string> committed;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(released_folder())) {
    if (entry.is_regular_file()) {
      note_kinds(Source::open(entry.path()), committed);
    }
  }
  ASSERT_FALSE(all_workflows().empty());
  for (const Workflow& workflow : all_workflows()) {
    const std::string scheme(workflow.name);
    for (const FileKind& kind : workflow.kinds) {
      const std::string name(kind.name);
      EXPECT_TRUE(committed.contains(fmt::format("{} {}", scheme, name)) ||
                  pins_of(scheme).contains(name))
          << scheme << " has neither a committed nor a pinned " << name;
    }
  }
}

TEST(Released, IrisKeyserverPins) {
  const rlwe::Scheme scheme(
      iris::settings_of(ReleasedFile("iris-keyserver/c.msg").setup()).parameters);
  ChunkDigest keys;
  rlwe::write_public_key(
      keys, scheme,
      rlwe::generate_keys(scheme, seed_from(1), random::Expansion::chacha).public_key);
  EXPECT_EQ((DigestByKind{{"attempt-keys", keys.hex()}}), pins_of("iris-keyserver"));
}

// The sealed chunks of one person's enrolment, as docs/formats/ltp.md has them.
std::string laid_out(const ltp::Person& person, const paillier_face::Packing& packing) {
  ChunkDigest digest(ByteWriter().text(person.id).raw(person.enrolment).raw(person.grant).view());
  const std::size_t piece = 2048 * packing.residue_limbs() * sizeof(bigint::Limb);
  for (ByteView left = bytes_of(person.reference); !left.empty();) {
    const std::size_t size = std::min(piece, left.size());
    digest.chunk(left.first(size));
    left = left.subspan(size);
  }
  return digest.hex();
}

// From an image, so this also pins what each position of a stored reference means. The layout is
// the same under any odd modulus, and a short one saves most of the time.
TEST(Released, LtpPins) {
  const paillier_face::PublicKey key{bigint::Limbs(8, 0x9e37'79b9'7f4a'7c15), bigint::Limbs(16, 3)};
  Source image = Source::open(test::project_folder() / "examples/alice.pgm");
  const ltp::Probe face = ltp::probe_of(input::read_images(image, ltp::side).at(0));
  const ltp::Reference values = paillier_face::shuffle_reference(ltp::reference_of({&face, 1}), {});
  const ltp::Person person{
      "zoë", {1}, SecretBytes(3, 2), encrypt_reference(key, values, seed_from(1))};
  EXPECT_EQ((DigestByKind{{"enrolment", laid_out(person, key.packing())},
                          {"reference", ChunkDigest(bytes_of(person.reference)).hex()}}),
            pins_of("ltp"));
}

// No setup has the pin's short modulus, so the real message is compared with the pinned layout.
TEST(Released, LtpsEnrolmentHasThePinnedLayout) {
  test::OpenSite site(ltp::protocol(), fetool::Setup::with_fresh_id(
                                           "ltp", ltp::choose_params({{"params", "2048"}})));
  const Party& server = site.party("server");
  const paillier_face::Packing packing = ltp::Keys(server).settings.packing;
  std::vector<ltp::Person> people{
      {"zoë", {1}, SecretBytes(3, 2), bigint::Limbs(packing.reference_limbs())}};
  std::iota(people[0].reference.begin(), people[0].reference.end(), 0);
  const SecretBytes bytes =
      site.bytes_from("enroller", ltp::Enrolment{[&] { return each_of(people); }});
  FileReader file(Source::from_memory(bytes, "the enrolment"));
  const Message message(file, site.party("enroller").identity().public_part());
  ChunkDigest unsealed;
  for (std::size_t index = 0; index < message.chunks().size(); ++index) {
    unsealed.chunk(message.unseal(index, server.identity()));
  }
  EXPECT_EQ(unsealed.hex(), laid_out(people[0], packing));
}

// With what the committed files lack: the usual ring, distances, and several parts to a vector.
TEST(Released, MonchiPins) {
  const monchi::Scheme scheme(monchi::settings_from_json(parse_json_object(
      R"({"length": 4, "metric": "euclidean", "threshold": 1, "max_norm": 4, "scale": 16,
          "score_bits": 18, "capacity": 9, "features_per_polynomial": 2, "degree": 4096,
          "primes": [136888321, 133644289, 133513217, 132825089]})")));
  monchi::Rows row;
  scheme.settings.encoding.append_template(row, std::array{1.0, -2.0, 0.5, 0.0});
  EXPECT_THAT(row, ::testing::ElementsAre(16, -32, 8, 0, 16 * 16 + 32 * 32 + 8 * 8, 1));

  const bgv::Keys keys = bgv::generate_keys(scheme.context, seed_from(1));
  const auto key_digest = [&](const auto&... each) {
    ByteWriter bytes;
    (bgv::write_key(bytes, scheme.context, each), ...);
    return ChunkDigest(bytes.view()).hex();
  };
  const bgv::Bundle block =
      std::move(bgv::encrypt_templates(scheme.context, keys.public_key, row, seed_from(2)).at(0));
  ChunkDigest share;
  monchi::write_block(share, block);
  ByteWriter live;
  bgv::write_slots(live, scheme.layout(), {0, 9});
  ChunkDigest old(live.view());
  monchi::write_block(old, block);
  EXPECT_EQ((DigestByKind{{"new-keys", key_digest(keys.shares[0], keys.shares[1])},
                          {"new-public-key", key_digest(keys.public_key)},
                          {"key-update", key_digest(keys.public_key)},
                          {"old-gallery", old.hex()},
                          {"gallery-share", share.hex()}}),
            pins_of("monchi"));
}

ckks::SecretKey released_grote_key(const grote::Scheme& scheme) {
  const ReleasedFile provider("grote/site/provider/party.key");
  ByteReader in = provider.chunks.fields(2);
  in.text();
  Seed seed;
  in.fill(seed);
  return {scheme.context, seed};
}

TEST(Released, GrotesEnrolmentHoldsItsTemplates) {
  const ReleasedFile enrolment("grote/faces.msg");
  const grote::Scheme scheme(grote::parameters_from_json(enrolment.setup().params));
  const ckks::Sample sample =
      ckks::read_sample(enrolment.chunks.fields(1), scheme.context, scheme.context.top());
  const ckks::Slots slots =
      ckks::decrypt(scheme.context, released_grote_key(scheme),
                    {{sample.body, sample.mask}, sample.limbs, grote::input_scale});
  const std::vector<std::array<double, 4>> faces{{1, 2, 3, 4}, {-4, 3, 2, -1}, {4, -3, 2, -1}, {}};
  for (std::size_t position = 0; position < faces.size(); ++position) {
    for (std::size_t pair = 0; pair < 2; ++pair) {
      const ckks::Slot plain(faces[position][2 * pair], faces[position][2 * pair + 1]);
      EXPECT_LT(std::abs(slots[4096 * pair + position] - plain / std::sqrt(30.0)), 1e-4);
    }
  }
}

TEST(Released, GrotesPlanListsItsShard) {
  std::deque<FileReader> keys;
  keys.emplace_back(Source::open(released_folder() / "v1/grote/site/provider/party.key"));
  Passphrase none(nullptr, true);
  Site site(grote::protocol(), keys, none, false);
  const auto plan = Envelope(FileReader(Source::open(released_folder() / "shards/grote-plan.msg")))
                        .open<grote::SearchPlan>(site.party("provider"));
  ASSERT_EQ(plan->list.shards.size(), 1);
  EXPECT_EQ(plan->list.shards[0].identity.name, "shard-0");
  EXPECT_EQ(plan->list.shards[0].templates, 3);
}

// With longer vectors than the committed files have, so that there are several diagonals.
TEST(Released, GrotePins) {
  Json params = ReleasedFile("grote/faces.msg").setup().params;
  params.update({{"length", 8}, {"diagonals", 2}});
  const grote::Scheme scheme(grote::parameters_from_json(params));
  const ckks::Context& context = scheme.context;
  const ckks::SecretKey key = released_grote_key(scheme);
  const std::array faces{0.5, 0.5, 0.0, 0.0, 0.0, -0.5, 0.0, 0.5,
                         0.0, 0.6, 0.0, 0.0, 0.8, 0.0,  0.0, 0.0};

  const ckks::SwitchingKeys search_keys = grote::make_search_keys(scheme, key, seed_from(1));
  const ckks::Sample public_key = ckks::make_public_key(context, key, seed_from(2));
  ckks::Polynomial words(scheme.block_words(), 0);
  grote::add_to_block(scheme, words, grote::encrypt_templates(scheme, key, 5, faces, seed_from(3)));
  grote::Block block{words, std::vector<bool>(scheme.layout.block_size)};
  block.live[5] = block.live[6] = true;
  const ckks::Ciphertext probe =
      grote::encrypt_probe(scheme, public_key, std::span(faces).last(8), seed_from(4));
  const grote::Searcher searcher(scheme, search_keys);
  EXPECT_EQ(grote::decide(scheme, key, searcher.search(searcher.prepare(probe), {&block, 1})),
            (grote::Decision{grote::Outcome::match, 6}));

  // A search's own bits may change, so these indicators are lit directly: row 2 and column 3.
  ckks::Slots lit(scheme.layout.slots);
  lit[std::size_t{2} * 128] = lit[3] = 1;
  const ckks::Sample lit_sample = ckks::encrypt_sample(
      context, key, 1, false, context.encoder().encode(lit, 0x1p26), {}, seed_from(5));
  const ckks::Ciphertext indicators{
      {lit_sample.body, lit_sample.mask}, 1, grote::result_scale(scheme.parameters)};
  EXPECT_EQ(grote::decide(scheme, key, indicators),
            (grote::Decision{grote::Outcome::match, 2 * 128 + 3}));

  const auto ciphertext_digest = [&](const std::vector<ckks::Ciphertext>& ciphertexts) {
    ChunkDigest digest;
    for (const ckks::Ciphertext& ciphertext : ciphertexts) {
      digest.chunk(ckks::ciphertext_to_bytes(context, ciphertext));
    }
    return digest.hex();
  };
  const std::vector<ckks::Ciphertext> padded = grote::pad_block(scheme, words, seed_from(6));
  ChunkDigest switching;
  grote::write_search_keys(switching, scheme, search_keys);
  ChunkDigest renewed;
  const ckks::SecretKey next_key(context, seed_from(7));
  grote::Reencryptor provider(scheme, key, next_key, seed_from(8));
  provider.absorb(padded, std::array{5U, 6U});
  const std::vector<grote::NewBlock> new_blocks = provider.finish();
  for (const ckks::Sample& diagonal : new_blocks.at(0)) {
    renewed.chunk(ckks::sample_to_bytes(context, diagonal));
  }
  const std::string announced = ChunkDigest(ckks::sample_to_bytes(context, public_key)).hex();
  EXPECT_EQ((DigestByKind{{"search-keys", switching.hex()},
                          {"new-public-key", announced},
                          {"key-update", announced},
                          {"gallery-block", ChunkDigest(bytes_of(words)).hex()},
                          {"probe", ciphertext_digest({probe})},
                          {"job", ciphertext_digest({probe})},
                          {"indicators", ciphertext_digest({indicators})},
                          {"old-gallery", ciphertext_digest(padded)},
                          {"new-gallery", renewed.hex()}}),
            pins_of("grote"));
}

}  // namespace
}  // namespace fetool
