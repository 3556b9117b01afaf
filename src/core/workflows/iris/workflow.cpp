#include "core/workflows/iris/workflow.hpp"

#include "core/workflows/common/lookalike_guard.hpp"
#include "core/workflows/common/results.hpp"
#include "core/workflows/iris/client.hpp"
#include "core/workflows/iris/steps.hpp"
#include "core/workflows/parties/device_steps.hpp"
#include "core/workflows/parties/enrolment_ids.hpp"
#include "core/workflows/parties/login_server.hpp"

namespace fetool::iris {
namespace {

std::vector<Step> two_party_steps() {
  const OptionSpecs reading = OptionSpecs{token_passphrase_option} + input::iris_reading_options();
  const OptionSpecs capturing = OptionSpecs{token_option} + reading;
  const OptionSpecs enrolling =
      OptionSpecs{id_option, ids_option, new_token_option, protect_option, lookalikes_option} +
      reading;
  const OptionSpecs deciding{id_option, show_score_option};
  const OptionSpecs answering{challenge_option};
  std::vector<Step> steps{
      {everyone, "enroll", user_data, nothing, OptionSpecs{replace_option} + enrolling,
       together::enroll},
      {everyone, "match", user_data, results, deciding + capturing, together::match},
      {"client", "enroll", user_data, "enrolment", enrolling, apart::client_enroll},
      {"server", "enroll", "enrolment", nothing, {replace_option}, apart::server_enroll},
      {"server", "challenge", nothing, "challenge", {id_option}, apart::server_challenge},
      {"client", "encrypt", user_data, "probe", answering + capturing, apart::client_encrypt},
      {"server", "match", "probe", results, deciding + answering, apart::server_match},
      {"server", "gallery list", nothing, results, {}, list_people},
      {"server", "gallery unlock", operands, nothing, {}, unlock_people},
      {"server", "gallery rekey", nothing, nothing, {}, refuse_rekey}};
  for (const std::string_view party : {everyone, std::string_view("server")}) {
    steps.push_back({party, "gallery remove", operands, nothing, {}, remove_from_gallery});
    steps.push_back(
        {party, "gallery check", nothing, results, {token_passphrase_option}, check_gallery});
  }
  return steps;
}

Workflow two_party_workflow() {
  return {
      .name = "iris",
      .summary = "1:1 iris login, where the server never sees a code",
      .example = "--layout open-iris --threshold 0.37",
      .setup_options = setup_options(),
      .plan = plan,
      .describe = describe,
      .create = [](SetupFolder& folder) { create_parties(folder, {}); },
      .listed = {{{"layout", "daugman"}},
                 {{"layout", "open-iris"}},
                 {{"layout", "iris-mpc"}},
                 {{"layout", "masek"}}},
      .roles = {{"client", Role::device}, {"server"}},
      .kinds = with_party_kinds(
          {{"token", FileKind::issued_key, true, "the person enrolled, alone"},
           {"enrolment", FileKind::message, false, "anyone; only the server can open it"},
           {"challenge", FileKind::message, false, "anyone"},
           {"probe", FileKind::message, false, "anyone; only the server can open it"}}),
      .steps = two_party_steps(),
      .bench = [](const Options& options, Bench& timer) { bench("iris", options, timer); },
  };
}

}  // namespace

Workflow workflow() {
  Workflow login = two_party_workflow();
  add_device_steps(login);
  return login;
}

Workflow keyserver_workflow() {
  Workflow login = two_party_workflow();
  login.name = keyserver_scheme;
  login.summary = "the same login with a key server, which makes fresh keys for every attempt";
  login.example = "--layout daugman --params biometric-standard";
  login.listed = {{{"params", "biometric-standard"}},
                  {{"params", "biometric-high"}},
                  {{"layout", "open-iris"}}};
  login.roles.push_back({"keyserver"});
  login.kinds.push_back({"attempt-keys", FileKind::message, false, "anyone"});
  login.kinds.push_back(
      {"key-grant", FileKind::message, false, "anyone; only the server can open it"});
  login.steps.push_back(
      {"keyserver", "keygen", "challenge", "attempt-keys", {}, apart::keyserver_keygen});
  login.bench = [](const Options& options, Bench& timer) {
    bench(keyserver_scheme, options, timer);
  };
  add_device_steps(login);
  return login;
}

}  // namespace fetool::iris
