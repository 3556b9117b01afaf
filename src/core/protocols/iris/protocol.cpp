#include "core/protocols/iris/protocol.hpp"

#include "core/protocol/party_folder.hpp"
#include "core/protocols/iris/client.hpp"
#include "core/protocols/iris/server.hpp"

namespace fetool::iris {
namespace {

// `answering` is the steps between the server's challenge and its verdict.
Protocol protocol_with(std::vector<Step> answering) {
  answering.insert(answering.begin(), step({"server"}, "challenge", &Server::challenge));
  answering.push_back(step({"server"}, "match", &Server::decide));
  const Exchange enrolment{"enroll",
                           {step({"client"}, "enroll", &Client::enrol),
                            step({"server"}, "enroll", &Server::enrol<Person>)},
                           {"client"}};
  return {
      .roles = {role<Client>("client", Role::device), role<Server>("server")},
      .exchanges =
          login::with_gallery_commands({enrolment, {"match", std::move(answering), {"client"}}},
                                       step({"server"}, "gallery check", &Server::check)),
      .other_kinds = {login::token_kind},
      .create = [](const Protocol& made, SetupFolder& folder) { create_parties(made, folder, {}); },
      .retune = retune_eyes};
}

}  // namespace

const Protocol& protocol() {
  static const Protocol made = protocol_with({step({"client"}, "encrypt", &Client::answer)});
  return made;
}

const Protocol& keyserver_protocol() {
  static const Protocol made = [] {
    Protocol three = protocol_with({step({"keyserver"}, "keygen", &KeyServer::make_keys),
                                    step({"client"}, "encrypt", &Client::answer_attempt)});
    three.roles.push_back(role<KeyServer>("keyserver"));
    three.other_kinds.push_back(file_kind(KeyGrant::kind));
    return three;
  }();
  return made;
}

}  // namespace fetool::iris
