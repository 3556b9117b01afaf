#include <string>

#include "constant_time/watch.hpp"
#include "core/random/system.hpp"
#include "core/schemes/sum/sum.hpp"

namespace fetool::watch {

void sum_scheme() {
  for (const std::int64_t bound : {std::int64_t{3}, std::int64_t{1} << 40}) {
    const sum::Parameters parameters{2, 37, bound};
    const std::string name = "sum, in words of " + std::to_string(parameters.word_size());
    step(name + ": encrypt");
    const Seed master = random::fresh_seed();
    const auto x = concealed(std::vector<std::int64_t>(parameters.length, -3));
    std::vector<Seed> pads;
    SecretBytes total(parameters.size_of(0), 0);
    for (std::size_t client = 0; client < parameters.clients; ++client) {
      pads.push_back(sum::pad_seed(sum::client_secret(master, client), "setup", "label"));
      sum::add_block(parameters, total, sum::encrypt_block(parameters, pads.back(), 0, x));
    }
    publish(total);

    // A key is made of the clients' own keystream, which the watch would take for a repeat.
    if (under_valgrind()) {
      step(name + ": keygen and decrypt");
      std::vector<std::int64_t> sums(parameters.length);
      if (sum::open_block(parameters, total, sum::key_block(parameters, pads, 0), 2, sums)) {
        expect_secret(sums);
      }
    }
  }
}

}  // namespace fetool::watch
