#pragma once

#include "core/protocol/login/server.hpp"
#include "core/protocol/login/token.hpp"
#include "core/protocol/samples.hpp"

// A capture device's side of the logins that have tokens.
namespace fetool::login {

// The protocol's record of one sample. `token` is the person's, and `tag` the sample's.
using MakeRecord =
    std::function<SecretBytes(const Token& token, const store::Tag& tag, const Sample& sample)>;

// The samples of an enrolment. Each person gets a new token, which is written when that is safe and
// kept if the run gets through. Samples that are added use the token that the person has.
std::vector<NewSample> make_samples(Party& device, const Newcomers& people, NewTokens& tokens,
                                    const Admission& admission, const MakeRecord& make_record);

template <class Person>
Enrolment<Person> enrolment_of(std::vector<NewSample> samples) {
  const auto people = std::make_shared<std::vector<Person>>();
  for (NewSample& sample : samples) {
    people->push_back({std::move(sample)});
  }
  return {[people] { return each_of(*people); }};
}

// Bad input if both say what made them, and differ.
void require_same_encoder(const Token& token, const Sample& sample);

}  // namespace fetool::login
