#pragma once

#include "core/protocol/samples.hpp"
#include "core/protocols/shade/messages.hpp"

namespace fetool::shade {

// Whether the process that makes a probe also takes its response.
struct Presence {
  bool stays = false;
};

// The seed of the token's share of one sample.
Seed share_seed(const login::Token& token, const store::Tag& sample);

// The capture device. It sees the live template, and the person's token while that is in use.
class Client : public Party {
 public:
  using Party::Party;

  Enrolment enrol(const Newcomers& people, login::NewTokens& tokens, const Admission& admission);
  Probe ask(const Verified<Challenge>& challenge, const Probes& live,
            const login::TokenSource& tokens, Presence presence);
  Sums add_up(const Verified<Response>& response, const login::TokenSource& tokens);

  // The rest of `ask`, from its request on.
  Probe probe_of(const store::Tag& challenge, ot::Requested requested, Choices choices,
                 const login::Token& token, Presence presence);

 private:
  // Each login has a secret of its own, which is kept from its probe until its sums have gone.
  void keep_secret(const Digest& request, const Seed& secret, Presence presence);
  Seed use_secret(const Digest& request);

  std::optional<std::pair<Digest, Seed>> secret_in_memory_;
};

}  // namespace fetool::shade
