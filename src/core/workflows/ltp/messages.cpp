#include "core/workflows/ltp/messages.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "core/input/ids.hpp"
#include "core/workflows/paillier/modulus.hpp"

namespace fetool::ltp {
namespace {

constexpr std::size_t ciphertexts_per_piece = 2048;

std::size_t piece_limbs(std::size_t residue_limbs) {
  return ciphertexts_per_piece * residue_limbs;
}

}  // namespace

void write_enrolment(MessageWriter& out, const PublicIdentity& server, const Enrolment& enrolment,
                     const paillier_face::Packing& packing) {
  out.sealed_chunk(server,
                   ByteWriter().text(enrolment.id).raw(enrolment.tag).raw(enrolment.grant).view());
  for (bigint::LimbView rest = enrolment.reference; !rest.empty();) {
    const std::size_t size = std::min(rest.size(), piece_limbs(packing.residue_limbs()));
    out.sealed_chunk(server, bytes_of(rest.first(size)));
    rest = rest.subspan(size);
  }
}

Enrolment read_enrolment(const Message& message, std::size_t& chunk, const Member& server) {
  const std::string& name = message.chunks().name();
  const paillier_face::Packing& packing = server.settings().packing;
  const SecretBytes about = message.unseal(chunk++, server.identity());
  ByteReader in(about, name);
  Enrolment enrolment{in.text()};
  at_place(name, [&] { input::check_id(enrolment.id); });
  in.fill(enrolment.tag);
  enrolment.grant = ByteWriter().raw(in.rest()).take();
  enrolment.reference.resize(packing.reference_limbs());
  for (bigint::LimbSpan rest = enrolment.reference; !rest.empty();) {
    const std::size_t size = std::min(rest.size(), piece_limbs(packing.residue_limbs()));
    const SecretBytes bytes = message.unseal(chunk++, server.identity());
    ByteReader piece(bytes, name);
    std::ranges::copy(paillier::read_residues(piece, size, server.public_key().n), rest.begin());
    piece.expect_end();
    rest = rest.subspan(size);
  }
  return enrolment;
}

SecretBytes challenge_to_bytes(const Challenge& challenge) {
  return ByteWriter().raw(challenge.tag).raw(challenge.grant).take();
}

Challenge read_challenge(ByteReader in) {
  Challenge challenge;
  in.fill(challenge.tag);
  challenge.grant = ByteWriter().raw(in.rest()).take();
  return challenge;
}

SecretBytes query_to_bytes(const Query& query) {
  ByteWriter out;
  out.raw(query.challenge).raw(query.tag).raw(bytes_of(query.positions));
  for (const store::Report& report : query.reports) {
    out.raw(report.query).number<std::uint8_t>(report.matched ? 1 : 0);
  }
  return out.take();
}

Query read_query(ByteReader in) {
  Query query{.positions = Probe(probe_size)};
  in.fill(query.challenge);
  in.fill(query.tag);
  in.fill(query.positions);
  while (!in.at_end()) {
    store::Report& report = query.reports.emplace_back();
    in.fill(report.query);
    report.matched = in.number<std::uint8_t>() == 1;
  }
  return query;
}

SecretBytes response_to_bytes(const Response& response) {
  return ByteWriter().raw(response.query).raw(bytes_of(response.score)).take();
}

Response read_response(ByteReader in, const Member& device) {
  Response response;
  in.fill(response.query);
  response.score =
      paillier::read_residues(in, device.settings().packing.residue_limbs(), device.public_key().n);
  in.expect_end();
  return response;
}

// For an id of 8 bytes, and a probe that reports on no earlier one.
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
