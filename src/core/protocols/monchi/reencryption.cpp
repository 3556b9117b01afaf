#include "core/protocols/monchi/reencryption.hpp"

#include "core/random/system.hpp"
#include "core/schemes/bgv/encrypt.hpp"

namespace fetool::monchi {

Reencryptor::Reencryptor(const Scheme& scheme, const bgv::KeyShare& old_share,
                         const bgv::PublicKey& new_key)
    : scheme_(scheme),
      new_key_(new_key),
      decryptors_([&scheme, &old_share] { return bgv::Decryptor(scheme.context, old_share); }) {}

std::vector<bgv::Bundle> Reencryptor::absorb(const bgv::Bundle& old_block, const bgv::Slots& live) {
  const bgv::Layout& layout = scheme_.layout();
  const std::size_t before = waiting_.size();
  waiting_.resize(before + live.size() * layout.length);
  parallel_for(layout.parts, [&](std::size_t part, std::size_t worker) {
    decryptors_[worker].share_templates(old_block, part, live, std::span(waiting_).subspan(before));
  });
  return encrypt_first(waiting_.size() - waiting_.size() % (layout.slots * layout.length));
}

std::vector<bgv::Bundle> Reencryptor::finish() {
  return encrypt_first(waiting_.size());
}

std::vector<bgv::Bundle> Reencryptor::encrypt_first(std::size_t values) {
  auto blocks = bgv::encrypt_templates(scheme_.context, new_key_, std::span(waiting_).first(values),
                                       random::fresh_seed());
  waiting_.erase(waiting_.begin(), waiting_.begin() + static_cast<std::ptrdiff_t>(values));
  return blocks;
}

}  // namespace fetool::monchi
