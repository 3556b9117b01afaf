#include "core/schemes/trio/sharing.hpp"

namespace fetool::trio {

Words draw_words(random::Stream stream, std::size_t count) {
  Words words(count);
  stream.fill({reinterpret_cast<std::uint8_t*>(words.data()), count * sizeof(std::uint32_t)});
  return words;
}

Shared Shared::of(std::span<const std::uint32_t> values, const Seed& seed) {
  Shared shared{{Words(values.size()), draw_words({seed, 0, 0}, values.size())}, seed};
  std::uint32_t* const first = shared.words[server_a].data();
  std::uint32_t* const second = shared.words[server_b].data();
  for (std::size_t i = 0; i < values.size(); ++i) {
    first[i] = values[i] + second[i];
    second[i] = values[i] - second[i];
  }
  return shared;
}

Words Shared::share_of(std::size_t server, std::size_t count) const {
  return server == server_c ? draw_words({seed, 0, 0}, count) : words.at(server);
}

void refresh(std::size_t server, std::span<std::uint32_t> shares, random::Stream stream) {
  const Words slopes = draw_words(std::move(stream), shares.size());
  const std::uint32_t sign = server == server_b ? 0U - 1 : 1;
  for (std::size_t i = 0; i < shares.size(); ++i) {
    shares[i] += sign * slopes[i];
  }
}

// A - B - 2C = 0, so the terms add up to A, to B or to 2C.
void to_recovery_term(std::size_t survivor, std::size_t lost, std::span<std::uint32_t> shares,
                      random::Stream pad) {
  const std::uint32_t factor = weights_of.at(survivor).linear * (lost == server_a ? 0U - 1 : 1);
  const std::size_t other = server_a + server_b + server_c - survivor - lost;
  const std::uint32_t sign = survivor < other ? 1 : 0U - 1;
  const Words pads = draw_words(std::move(pad), shares.size());
  for (std::size_t i = 0; i < shares.size(); ++i) {
    shares[i] = factor * shares[i] + sign * pads[i];
  }
}

// C's shares are only ever used doubled, so it does not miss their top bits.
void recover(std::size_t lost, std::span<std::uint32_t> term,
             std::span<const std::uint32_t> other) {
  const unsigned shift = lost == server_c ? 1 : 0;
  for (std::size_t i = 0; i < term.size(); ++i) {
    term[i] = (term[i] + other[i]) >> shift;
  }
}

}  // namespace fetool::trio
