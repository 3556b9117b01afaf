#pragma once

#include "core/protocol/identification/member.hpp"
#include "core/protocols/monchi/refill.hpp"
#include "core/protocols/monchi/rekeying.hpp"

namespace fetool::monchi {

struct HolderStock {
  std::string holder;
  bool had_pool = false;
  std::int64_t keys = 0;
};

// Has one of the two shares of the secret key. It sees scores only under uniform masks.
class Holder : public identification::Member {
 public:
  using Member::Member;

  MaskedShare mask(const Verified<Scores>& scores);
  DecisionShare compare(const All<MaskedShare>& shares);
  void take_pools(const All<Pool>& pools);
  Stock tell_stock();
  GalleryShare reencrypt(const Verified<OldGallery>& old);

  void load_keys() override { key_share(keyring().oldest()); }

 private:
  unsigned number() const { return role() == holder_roles[0] ? 0 : 1; }
  const bgv::KeyShare& key_share(const std::string& name);
  Pieces<Ciphertexts> reencrypt_blocks(Verified<OldGallery> old, Verified<NewKeys> keys);

  identification::KeyCache<bgv::KeyShare> key_share_;
};

}  // namespace fetool::monchi
