#include "core/workflows/monchi/keyring.hpp"

#include "core/workflows/monchi/steps.hpp"

namespace fetool::monchi {

bgv::PublicKey public_key_of(const Scheme& scheme, const Keyring& keyring,
                             const std::string& name) {
  ByteReader in = keyring.fields_of(name);
  return bgv::read_public_key(in, scheme.context);
}

bgv::KeyShare share_of(const Scheme& scheme, const Party& holder, Passphrase& passphrase,
                       const std::string& name) {
  const Keyring keyring(holder, passphrase);
  ByteReader in = keyring.fields_of(name);
  return bgv::read_key_share(in, scheme.context, holder_number(holder));
}

}  // namespace fetool::monchi
