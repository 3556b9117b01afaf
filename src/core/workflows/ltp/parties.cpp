#include "core/workflows/ltp/parties.hpp"

#include "core/random/system.hpp"
#include "core/workflows/paillier/modulus.hpp"

namespace fetool::ltp {
namespace {

Identity identity_of_devices(const Seed& seed) {
  return {"devices", "device", seed};
}

Digest grant_digest(const Setup& setup, ByteView sealed) {
  return digest_of({label("fetool ltp grant"), bytes_of(setup.id), sealed});
}

}  // namespace

void create(SetupFolder& folder) {
  const Settings settings = settings_from_json(folder.setup().params);
  const auto keys =
      paillier_face::generate_keys(settings.packing.modulus_bits, random::fresh_seed());
  const Seed shared_seed = random::fresh_seed();
  const auto write_keys = [&](std::string_view role, ChunkWriter& out) {
    out.chunk(
        ByteWriter().raw(bytes_of(keys.public_key.n)).raw(bytes_of(keys.public_key.h)).view());
    ByteWriter own;
    if (role == "enroller") {
      identity_of_devices(shared_seed).public_part().write(own);
      out.chunk(own.view());
    } else if (role == "device") {
      own.raw(bytes_of(keys.secret_key.order)).raw(bytes_of(keys.secret_key.inverse));
      out.chunk(own.raw(shared_seed).view());
    }
  };
  create_parties(folder, {write_keys});
}

Member::Member(Call& call, std::string_view role)
    : Party(call, role), settings_(call.params(settings_from_json)) {
  ByteReader in = scheme_keys().fields(0);
  public_key_.n = paillier::read_modulus(in, settings_.packing.modulus_bits);
  public_key_.h = paillier::read_residues(in, settings_.packing.residue_limbs(), public_key_.n);
  in.expect_end();
}

Enroller::Enroller(Call& call) : Member(call, "enroller") {
  ByteReader in = scheme_keys().fields(1);
  devices_ = PublicIdentity::read(in);
  in.expect_end();
}

Enrolment Enroller::enrol(const std::string& id, std::span<const Probe> faces) const {
  paillier_face::ShuffleKey shuffle;
  random::system_bytes(shuffle);
  const Bytes sealed = devices_.seal(ByteWriter().raw(shuffle).text(id).view());
  const Signature signature = identity().signing_key().sign(grant_digest(setup(), sealed));
  const Reference shuffled = paillier_face::shuffle_reference(reference_of(faces), shuffle);
  return {id, store::fresh_tag(), ByteWriter().raw(signature).raw(sealed).take(),
          encrypt_reference(public_key(), shuffled, random::fresh_seed())};
}

Device::Device(Call& call) : Member(call, "device"), keys_{public_key()} {
  ByteReader in = scheme_keys().fields(1);
  keys_.secret_key.order = paillier::read_limbs(in, settings().packing.modulus_limbs());
  keys_.secret_key.inverse = paillier::read_limbs(in, settings().packing.modulus_limbs());
  in.fill(shared_seed_);
  in.expect_end();
  if (!is_consistent(keys_)) {
    in.damaged("its secret key does not fit its modulus");
  }
}

Device::Question Device::ask(const Challenge& challenge, const Probe& face) {
  ByteReader grant(challenge.grant, "its grant");
  const ByteView signature = grant.raw(sizeof(Signature));
  const ByteView sealed = grant.rest();
  const auto opened = identity_of_devices(shared_seed_).unseal(sealed);
  if (!is_signed_by(peer("enroller").verifying_key, grant_digest(setup(), sealed), signature) ||
      !opened) {
    throw bad_input("its shuffle key is not the enroller's, and could show the face to the server");
  }
  ByteReader in(*opened, "its grant");
  paillier_face::ShuffleKey shuffle;
  in.fill(shuffle);
  return {in.text(),
          {challenge.tag, store::fresh_tag(), paillier_face::shuffle_probe(face, shuffle)}};
}

Verdict Device::decide(const std::string& id, const Response& response) const {
  const auto units = decrypt_score(keys_, response.score);
  if (!units) {
    throw bad_input("the response does not decrypt to a score");
  }
  const double found = static_cast<double>(*units) / unit;
  return found >= settings().threshold ? Verdict{Verdict::match, {id}, found}
                                       : Verdict{Verdict::no_match, {}, found};
}

}  // namespace fetool::ltp
