#include "core/protocols/ltp/protocol.hpp"

#include "core/protocol/party_folder.hpp"
#include "core/protocols/ltp/device.hpp"
#include "core/protocols/ltp/server.hpp"
#include "core/random/system.hpp"

namespace fetool::ltp {
namespace {

void create(const Protocol& protocol, SetupFolder& folder) {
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
  create_parties(protocol, folder, {write_keys});
}

std::vector<Exchange> exchanges() {
  return login::with_gallery_commands(
      {{"enroll",
        {step({"enroller"}, "enroll", &Enroller::enrol),
         step({"server"}, "enroll", &Server::enrol)},
        {"enroller"}},
       {"match",
        {step({"server"}, "challenge", &Server::challenge),
         step({"device"}, "encrypt", &Device::ask), step({"server"}, "evaluate", &Server::evaluate),
         step({"device"}, "match", &Device::decide), step({"device"}, {}, &Device::report),
         step({"server"}, {}, &Server::hear)},
        {"device"}}},
      step({"server"}, "gallery check", &Server::check));
}

}  // namespace

const Protocol& protocol() {
  static const Protocol made{.roles = {role<Enroller>("enroller"), role<Server>("server"),
                                       role<Device>("device", Role::device_with_keys)},
                             .exchanges = exchanges(),
                             .other_kinds = {{"reference", FileKind::issued_key, true,
                                              "the server alone, and never a device"}},
                             .create = create,
                             .retune = retune};
  return made;
}

}  // namespace fetool::ltp
