#include "core/protocols/ltp/messages.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "core/protocol/site.hpp"
#include "core/protocol/tuning.hpp"
#include "core/schemes/paillier_face/shuffle.hpp"
#include "core/schemes/paillier_ipfe/residues.hpp"

namespace fetool::ltp {
namespace {

constexpr std::size_t ciphertexts_per_piece = 2048;

void residues_field(Chunk& chunk, const Keys& keys, bigint::LimbSpan limbs) {
  chunk.either([&](ByteWriter& out) { out.raw(bytes_of(limbs)); },
               [&](ByteReader& in) {
                 std::ranges::copy(paillier::read_residues(in, limbs.size(), keys.public_key.n),
                                   limbs.begin());
               });
}

void reports_field(Chunk& chunk, std::vector<store::Report>& reports) {
  chunk.each(reports, [&](store::Report& report) {
    std::uint8_t matched = report.matched ? 1 : 0;
    chunk.array(report.query).number(matched);
    report.matched = matched == 1;
  });
}

// For a message that has a chunk for each of these parts.
template <class Part>
void make_room(const Wire& wire, std::vector<Part>& parts, std::size_t most) {
  if (wire.reading()) {
    wire.require(wire.chunks_left() <= most, "it has too many chunks");
    parts.resize(std::max<std::size_t>(wire.chunks_left(), 1));
  }
}

}  // namespace

Keys::Keys(const Party& party) : settings(party.site().params(settings_from_json)) {
  ByteReader in = party.scheme_keys().fields(0);
  public_key.n = paillier::read_modulus(in, settings.packing.modulus_bits);
  public_key.h = paillier::read_residues(in, settings.packing.residue_limbs(), public_key.n);
  in.expect_end();
}

void Person::fields(Wire& wire) {
  const Keys keys(wire.party());
  wire.sealed(server_role, [&](Chunk& chunk) {
    login::id_field(chunk, id);
    chunk.array(enrolment).rest(grant);
  });
  reference.resize(keys.settings.packing.reference_limbs());
  const std::size_t piece = ciphertexts_per_piece * keys.settings.packing.residue_limbs();
  for (std::size_t first = 0; first < reference.size(); first += piece) {
    const auto limbs =
        std::span(reference).subspan(first, std::min(piece, reference.size() - first));
    wire.sealed(server_role, [&](Chunk& chunk) { residues_field(chunk, keys, limbs); });
  }
}

void Challenge::fields(Wire& wire) {
  make_room(wire, grants, store::most_samples);
  wire.chunk([&](Chunk& chunk) { chunk.array(tag).rest(grants[0]); });
  for (Grant& grant : std::span(grants).subspan(1)) {
    wire.chunk([&](Chunk& chunk) { chunk.rest(grant); });
  }
}

void Query::fields(Wire& wire) {
  if (!wire.reading()) {
    std::string name = to_hex(tag);  // So that its device can tell which query a file is.
    wire.detail("query", name);
  }
  make_room(wire, positions, store::most_samples * most_pictures);
  wire.sealed(server_role, [&](Chunk& chunk) {
    reports_field(chunk.array(challenge).array(tag).array(positions[0], probe_size), reports);
  });
  for (Probe& more : std::span(positions).subspan(1)) {
    wire.sealed(server_role, [&](Chunk& chunk) { chunk.array(more, probe_size); });
  }
}

void Response::fields(Wire& wire) {
  const Keys keys(wire.party());
  wire.detail("pictures", pictures, 2, most_pictures);
  tuning_detail(wire, tuning);
  wire.sealed(device, [&](Chunk& chunk) {
    chunk.array(query);
    if (!tuning.empty()) {
      chunk.text(
          tuning);  // Here too, so that a device which knows of no tuning cannot pass over it.
    }
    chunk.each(scores, [&](bigint::Limbs& score) {
      score.resize(keys.settings.packing.residue_limbs());
      residues_field(chunk, keys, score);
    });
  });
  wire.require(!scores.empty() && scores.size() % pictures.value_or(1) == 0,
               "its scores do not fit its pictures");
}

void Reports::fields(Wire& wire) {
  wire.sealed(server_role, [&](Chunk& chunk) { reports_field(chunk, reports); });
}

Json predict_sizes(const Setup& setup, const paillier_face::Packing& packing) {
  constexpr std::uint64_t id = 16;
  constexpr std::uint64_t tag = sizeof(store::Tag);
  constexpr std::uint64_t box = 48;
  constexpr std::uint64_t sealing = box + sizeof(Digest);
  constexpr std::uint64_t grant = sizeof(Signature) + box + sizeof(paillier_face::ShuffleKey) + id;
  constexpr ChunkRun signature{sizeof(Signature)};
  const std::uint64_t residue = packing.residue_limbs() * sizeof(bigint::Limb);
  const std::uint64_t whole_pieces = (packing.ciphertexts() - 1) / ciphertexts_per_piece;
  const std::uint64_t in_last = packing.ciphertexts() - whole_pieces * ciphertexts_per_piece;
  const auto from = [&](const char* sender, const char* kind) {
    return Header{kind, setup, {{"sender", sender}}};
  };
  Header probe = from("device", "probe");
  probe.details["query"] = to_hex(store::Tag());
  return {
      {"enrolment", predict_file_size(from("enroller", "enrolment"),
                                      {{sealing + id + tag + grant},
                                       {sealing + ciphertexts_per_piece * residue, whole_pieces},
                                       {sealing + in_last * residue},
                                       signature})},
      {"challenge", predict_file_size(from("server", "challenge"), {{tag + grant}, signature})},
      {"probe", predict_file_size(probe, {{sealing + 2 * tag + 4 * probe_size}, signature})},
      {"response",
       predict_file_size(from("server", "response"), {{sealing + tag + residue}, signature})}};
}

}  // namespace fetool::ltp
