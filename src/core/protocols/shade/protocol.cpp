#include "core/protocols/shade/protocol.hpp"

#include "core/protocol/party_folder.hpp"
#include "core/protocols/shade/client.hpp"
#include "core/protocols/shade/server.hpp"

namespace fetool::shade {
namespace {

void retune(const Json& of_setup, Json& params) {
  if (params.contains("layout")) {
    retune_eyes(of_setup, params);
  } else {
    require_resolvable(params.at("threshold"), quantiser_of(of_setup), embedding::most_score_bits);
  }
}

std::vector<Exchange> exchanges() {
  return login::with_gallery_commands(
      {{"enroll",
        {step({"client"}, "enroll", &Client::enrol),
         step({"server"}, "enroll", &Server::enrol<Person>)},
        {"client"}},
       {"match",
        {step({"server"}, "challenge", &Server::challenge),
         step({"client"}, "encrypt", &Client::ask), step({"server"}, "evaluate", &Server::evaluate),
         step({"client"}, "share", &Client::add_up), step({"server"}, "match", &Server::decide)},
        {"client"}}},
      step({"server"}, "gallery check", &Server::check));
}

}  // namespace

const Protocol& protocol() {
  static const Protocol made{
      .roles = {role<Client>("client", Role::device), role<Server>("server")},
      .exchanges = exchanges(),
      .other_kinds = {login::token_kind},
      .create = [](const Protocol& own, SetupFolder& folder) { create_parties(own, folder, {}); },
      .retune = retune};
  return made;
}

}  // namespace fetool::shade
