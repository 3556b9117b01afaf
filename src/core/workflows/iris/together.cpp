#include "core/base/progress.hpp"
#include "core/base/signals_held.hpp"
#include "core/base/text.hpp"
#include "core/workflows/iris/client.hpp"
#include "core/workflows/iris/records.hpp"
#include "core/workflows/iris/server.hpp"
#include "core/workflows/iris/steps.hpp"
#include "core/workflows/parties/enrolment_ids.hpp"
#include "core/workflows/parties/login_server.hpp"

namespace fetool::iris {
namespace {

std::filesystem::path token_folder(const Party& server) {
  return folder_of(server.folder()) / "tokens";
}

// No message is sent, but the server must still accept the folder's own device.
Party server_of_whole_folder(Call& call) {
  const Party client(call, "client");
  Party server(call, "server");
  server.peer(client.name());
  return server;
}

}  // namespace

void together::enroll(Call& call) {
  const Protocol protocol(call);
  Party server = server_of_whole_folder(call);
  const store::People people = people_of(server);
  TokenFiles tokens(call, token_folder(server));
  const bool replace = call.options.has(replace_option.name);
  const Captures captures = read_captures(call, protocol, CapturedFor::enrolment);
  const std::vector<std::string> ids = enrolment_ids(call, captures.own_ids);
  for (std::size_t i = 0; i < ids.size() && !replace; ++i) {
    people.require_new(ids[i]);
  }
  tokens.prepare(ids.size());
  const NewPeople enrolled = enrol_all(protocol, captures, ids);

  store::Transaction transaction(server.database());
  people.check_ids(ids);
  std::vector<store::Person> replaced;
  for (const store::Person& person : enrolled.people) {
    if (const auto old = people.add(person, replace)) {
      replaced.push_back({person.id, *old});
    }
  }
  // A crash before the commit leaves only tokens that open nothing; after it, only old ones.
  const SignalsHeld held;
  tokens.write(enrolled);
  try {
    transaction.commit();
  } catch (const Error&) {
    // The records may be there all the same, if it was the last flush that failed.
    transaction.roll_back();
    if (people.enrolment_of(ids.front()) == enrolled.tokens.front().enrolment) {
      tokens.keep();
    }
    throw;
  }
  tokens.keep();
  for (const store::Person& old : replaced) {
    tokens.erase(old.id, old.enrolment);
  }
  call.console.note("enrolled " + count_of(ids.size(), "template"));
}

void together::match(Call& call) {
  const Protocol protocol(call);
  const std::string id = required_id(call);
  Party server = server_of_whole_folder(call);
  TokenFiles tokens(call, token_folder(server));
  const Captures captures = read_captures(call, protocol, CapturedFor::login);
  std::optional<Token> token;
  std::optional<Progress> progress;
  if (captures.eyes.size() > 1) {
    progress.emplace("matching", captures.eyes.size());
  }
  write_verdicts(call, captures.eyes.size(), [&](std::size_t index) {
    const Login login = start_login(protocol, server, id);
    if (!token || token->enrolment != login.challenge.enrolment) {
      token = tokens.read(id, login.challenge.enrolment);
      require_enrolled_encoder(captures, *token);
    }
    std::optional<AttemptKeys> keys;
    if (protocol.has_keyserver) {
      keys = make_attempt_keys(protocol, login.padded_code);
    }
    const Probe probe = answer(protocol, *token, login.challenge,
                               keys ? &keys->public_key : nullptr, captures.eyes[index]);
    if (progress) {
      progress->advance();
    }
    return at_place(fmt::format("probe {}", index), [&] {
      return finish_login(protocol, server, probe, [&](const std::string&, Record& record) {
        if (keys) {
          record.function_secret = keys->function_secret;
        }
      });
    });
  });
}

void remove_from_gallery(Call& call) {
  Party server(call, "server");
  const TokenFiles tokens(call, token_folder(server));
  for (const store::Person& person : remove_people(call, server)) {
    if (call.step.party == everyone) {
      tokens.erase(person.id, person.enrolment);
    }
  }
}

void check_gallery(Call& call) {
  const Protocol protocol(call);
  Party server(call, "server");
  TokenFiles tokens(call, token_folder(server));
  std::size_t without_token = 0;
  check_people(call, server, [&](const store::Person& person) {
    const Record record = record_from_bytes(protocol, person.record, server.database().path());
    if (call.step.party != everyone) {
      return;
    }
    const std::filesystem::path path = tokens.path_of(person.id, person.enrolment);
    if (!std::filesystem::exists(path)) {
      ++without_token;
    } else if (tokens.read(person.id, person.enrolment).signing_key().verifying_key() !=
               record.token_key) {
      throw bad_input("{}: does not fit the record of {}", path.string(), in_quotes(person.id));
    }
  });
  if (without_token > 0) {
    call.console.warn(fmt::format("{} lacks the tokens of {}, who must bring their own",
                                  token_folder(server).string(), without_token));
  }
}

}  // namespace fetool::iris
