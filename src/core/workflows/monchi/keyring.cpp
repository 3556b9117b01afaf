#include "core/workflows/monchi/keyring.hpp"

#include "core/workflows/monchi/steps.hpp"

namespace fetool::monchi {

bgv::PublicKey public_key_of(const Scheme& scheme, const Party& device, const std::string& name) {
  const Keyring keyring(device);
  ByteReader in = keyring.fields_of(name);
  return bgv::read_public_key(in, scheme.context);
}

bgv::KeyShare share_of(const Scheme& scheme, const Party& holder, const std::string& name) {
  const Keyring keyring(holder);
  ByteReader in = keyring.fields_of(name);
  return bgv::read_key_share(in, scheme.context, holder_number(holder));
}

bgv::Keys keys_here(Call& call, const Scheme& scheme, const std::string& name) {
  const Party gate(call, "gate");
  const Party first(call, holder_roles[0]);
  const Party second(call, holder_roles[1]);
  return {public_key_of(scheme, gate, name),
          {share_of(scheme, first, name), share_of(scheme, second, name)}};
}

}  // namespace fetool::monchi
