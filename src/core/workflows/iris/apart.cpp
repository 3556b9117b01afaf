#include <algorithm>

#include "core/base/signals_held.hpp"
#include "core/base/text.hpp"
#include "core/input/ids.hpp"
#include "core/schemes/rlwe/serial.hpp"
#include "core/workflows/iris/client.hpp"
#include "core/workflows/iris/records.hpp"
#include "core/workflows/iris/server.hpp"
#include "core/workflows/iris/steps.hpp"
#include "core/workflows/parties/enrolment_ids.hpp"
#include "core/workflows/parties/login_server.hpp"

namespace fetool::iris::apart {
namespace {

// The chunks of the key server's message: the server's challenge, passed on; the key grant, which
// the client passes on in turn; then the public key.
enum AttemptChunk : std::size_t { challenge_chunk, grant_chunk, public_key_chunk };

// What the token signs. It names the device, so that another cannot send the probe as its own.
Digest token_digest(const Setup& setup, const PublicIdentity& device, ByteView probe) {
  return digest_of({label("fetool iris probe"), bytes_of(setup.id), device.verifying_key, probe});
}

// A probe whose device's signature has been checked. The token's waits for the person's record.
struct ReceivedProbe {
  std::string device;
  Probe probe;
  Digest digest;
  Signature token_signature;
  SecretBuffer<std::int64_t> granted_secret;
};

SecretBuffer<std::int64_t> read_grant(const Protocol& protocol, Party& server, FileReader file,
                                      const store::Tag& challenge) {
  const SecretBytes bytes =
      server.receive(file, "key-grant", "keyserver").unseal(0, server.identity());
  ByteReader in(bytes, file.name());
  if (!std::ranges::equal(in.raw(challenge.size()), challenge)) {
    throw bad_input("{}: carries the key of another challenge", file.name());
  }
  auto secret = rlwe::read_function_secret(in, protocol.parameters);
  in.expect_end();
  return secret;
}

ReceivedProbe receive_probe(const Protocol& protocol, Party& server, Input& input) {
  const Message message = server.receive(input, "probe", "client");
  const SecretBytes sealed = message.unseal(0, server.identity());
  ByteReader in(sealed, input.name());
  Signature token_signature{};
  in.fill(token_signature);
  const ByteView bytes = in.rest();
  ReceivedProbe received{message.sender().name, read_probe(protocol, {bytes, input.name()}),
                         token_digest(server.setup(), message.sender(), bytes), token_signature};
  if (protocol.has_keyserver) {
    received.granted_secret =
        read_grant(protocol, server, message.enclosed(1), received.probe.challenge);
  }
  return received;
}

store::Person read_person(const Settings& settings, ByteView bytes, const std::string& name) {
  ByteReader in(bytes, name);
  store::Person person{in.text()};
  at_place(name, [&] { input::check_id(person.id); });
  in.fill(person.enrolment);
  person.record = record_to_bytes(settings, record_from_bytes(settings, in.rest(), name));
  return person;
}

}  // namespace

void client_enroll(Call& call) {
  const Protocol protocol(call);
  Party client(call);
  TokenFiles tokens(call, std::nullopt);
  const Captures captures = read_captures(call, protocol, CapturedFor::enrolment);
  const std::vector<std::string> ids = enrolment_ids(call, captures.own_ids);
  tokens.prepare(ids.size());
  const NewPeople enrolled = enrol_all(protocol, captures, ids);

  const PublicIdentity server = client.peer("server");
  MessageWriter out = client.start_message(call.output(), "enrolment");
  for (const store::Person& person : enrolled.people) {
    out.sealed_chunk(server,
                     ByteWriter().text(person.id).raw(person.enrolment).raw(person.record).view());
  }
  out.finish();
  {
    // The tokens come first: a record without its token would lock the person out.
    const SignalsHeld held;
    tokens.write(enrolled);
  }
  call.commit_output();
  tokens.keep();
}

void server_enroll(Call& call) {
  const Protocol protocol(call);
  Party server(call);
  std::vector<store::Person> people;
  std::vector<std::string> ids;
  std::vector<std::string> devices;
  for (Input& input : call.inputs) {
    const Message message = server.receive(input, "enrolment", "client");
    devices.push_back(message.sender().name);
    for (std::size_t i = 0; i < message.chunks().size(); ++i) {
      people.push_back(read_person(protocol, message.unseal(i, server.identity()), input.name()));
      ids.push_back(people.back().id);
    }
  }
  store::Transaction transaction(server.database());
  for (const std::string& device : devices) {
    server.peer(device);  // Still not revoked, now that nothing can change.
  }
  people_of(server).check_ids(ids);
  for (const store::Person& person : people) {
    people_of(server).add(person, call.options.has(replace_option.name));
  }
  transaction.commit();
  call.console.note("enrolled " + count_of(people.size(), "template"));
}

void server_challenge(Call& call) {
  const Protocol protocol(call);
  Party server(call);
  const Login login = start_login(protocol, server, required_id(call));
  MessageWriter out = server.start_message(call.output(), "challenge");
  out.chunk(challenge_to_bytes(login.challenge));
  if (protocol.has_keyserver) {
    ByteWriter code;
    write_bits(code, login.padded_code);
    out.sealed_chunk(server.peer("keyserver"), code.view());
  }
  out.finish();
}

void keyserver_keygen(Call& call) {
  const Protocol protocol(call);
  Party keyserver(call);
  const Message request = keyserver.receive(call.only_input(), "challenge", "server");
  const Challenge challenge = read_challenge(protocol, request.chunks().fields(0));
  const SecretBytes sealed = request.unseal(1, keyserver.identity());
  ByteReader code(sealed, call.only_input().name());
  const AttemptKeys keys = make_attempt_keys(protocol, read_bits(code, protocol.bits()));
  code.expect_end();

  ByteWriter secret;
  rlwe::write_function_secret(secret.raw(challenge.tag), protocol.parameters, keys.function_secret);
  MemorySink grant_bytes;
  MessageWriter grant = keyserver.start_message(grant_bytes, "key-grant");
  grant.sealed_chunk(request.sender(), secret.view());
  grant.finish();

  MessageWriter out = keyserver.start_message(call.output(), "attempt-keys");
  out.chunk(request.to_bytes());
  out.chunk(grant_bytes.view());
  rlwe::write_public_key(out, protocol.scheme, keys.public_key);
  out.finish();
}

void client_encrypt(Call& call) {
  const Protocol protocol(call);
  Party client(call);
  TokenFiles tokens(call, std::nullopt);
  FileReader file(Source::open(*call.options.require("challenge").text("challenge")));
  if (protocol.has_keyserver && file.header().kind == "challenge") {
    throw bad_input("{}: is the server's challenge, which the key server must answer first",
                    file.name())
        .with_hint("pass it through `fetool keygen -k SITE/keyserver`");
  }
  const Captures captures = read_captures(call, protocol, CapturedFor::login);
  if (captures.eyes.size() != 1) {
    throw bad_input("{}: holds {}, and a challenge takes one", call.inputs.front().name(),
                    count_of(captures.eyes.size(), "template"));
  }
  std::optional<Message> attempt;
  std::optional<FileReader> enclosed;
  std::optional<rlwe::PublicKey> attempt_key;
  if (protocol.has_keyserver) {
    attempt = client.receive(file, "attempt-keys", "keyserver");
    enclosed = attempt->enclosed(challenge_chunk);
    attempt_key = rlwe::read_public_key(attempt->chunks(), public_key_chunk, protocol.scheme);
  }
  const Message request = client.receive(enclosed ? *enclosed : file, "challenge", "server");
  const Challenge challenge = read_challenge(protocol, request.chunks().fields(0));
  const Token token = tokens.read(std::nullopt, challenge.enrolment);
  require_enrolled_encoder(captures, token);

  const SecretBytes probe = probe_to_bytes(
      protocol, answer(protocol, token, challenge, attempt_key ? &*attempt_key : nullptr,
                       captures.eyes.front()));
  const Signature signature =
      token.signing_key().sign(token_digest(call.setup(), client.identity().public_part(), probe));
  MessageWriter out = client.start_message(call.output(), "probe");
  out.sealed_chunk(request.sender(), ByteWriter().raw(signature).raw(probe).view());
  if (attempt) {
    out.chunk(attempt->chunks()[grant_chunk]);
  }
  out.finish();
}

void server_match(Call& call) {
  const Protocol protocol(call);
  Party server(call);
  const auto expected_id = call.options.text(id_option.name);
  std::vector<ReceivedProbe> probes;
  probes.reserve(call.inputs.size());
  for (Input& input : call.inputs) {
    probes.push_back(receive_probe(protocol, server, input));
  }
  if (call.options.has(challenge_option.name)) {
    FileReader file = call.open_option(challenge_option.name, "challenge");
    const Message awaited = server.receive(file, "challenge", "server");
    const store::Tag tag = read_challenge(protocol, awaited.chunks().fields(0)).tag;
    for (std::size_t i = 0; i < probes.size(); ++i) {
      if (probes[i].probe.challenge != tag) {
        throw refusal("{}: answers another challenge than {}", call.inputs[i].name(), file.name());
      }
    }
  }
  const auto admit = [&](const ReceivedProbe& received) -> Admit {
    return [&](const std::string& id, Record& record) {
      server.peer(received.device);  // Still not revoked, now that nothing can change.
      if (expected_id && id != *expected_id) {
        throw bad_input("answers a challenge for someone other than {}", in_quotes(*expected_id));
      }
      if (!is_signed_by(record.token_key, received.digest, received.token_signature)) {
        throw bad_input("was not signed by the token of {}", in_quotes(id));
      }
      if (protocol.has_keyserver) {
        record.function_secret = received.granted_secret;
      }
    };
  };
  if (probes.size() > 1) {
    // A rehearsal, rolled back, so that one bad probe costs the others nothing.
    const store::Transaction rehearsal(server.database());
    for (std::size_t i = 0; i < probes.size(); ++i) {
      at_place(call.inputs[i].name(),
               [&] { redeem(protocol, server, probes[i].probe, admit(probes[i])); });
    }
  }
  write_verdicts(call, probes.size(), [&](std::size_t i) {
    return at_place(call.inputs[i].name(), [&] {
      return finish_login(protocol, server, probes[i].probe, admit(probes[i]));
    });
  });
}

}  // namespace fetool::iris::apart
