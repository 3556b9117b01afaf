// What `serve` reads, at an iris server. Without options the file is all that a stranger sends.
// With --exchange=N --first=N --end=N, a listed device greets and signs an order for those steps,
// whose arguments are the file. It encloses a signed message of the kind --kind with the parts as
// its chunks, sealed if they are called "sealed"; or without --kind, each part as it is.

#include <future>

#include <sys/socket.h>
#include <unistd.h>

#include "cli/protocols/iris/settings.hpp"
#include "core/protocol/login/server.hpp"
#include "core/protocol/routes/service.hpp"
#include "core/protocols/iris/protocol.hpp"
#include "targets/harness.hpp"

namespace fetool::fuzz {
namespace {

using namespace routes;

struct Door {
  Door() {
    const Options options{
        {"layout", "1x16x2"}, {"shifts", "1"}, {"min-bits", "8"}, {"threshold", "0.1"}};
    const Protocol& protocol = iris::protocol();
    SetupFolder draft(folder, protocol.kinds(),
                      Setup::with_fresh_id("iris", iris::choose_params(options)), nullptr);
    protocol.create(protocol, draft);
    draft.commit({}, false);
    for (const Role& role : protocol.roles) {
      keys.emplace_back(Source::open(folder / role.name / party_key_name));
    }
  }
  Door(const Door&) = delete;
  Door& operator=(const Door&) = delete;
  ~Door() {
    std::error_code ignored;
    std::filesystem::remove_all(folder, ignored);
  }

  std::filesystem::path folder =
      std::filesystem::temp_directory_path() / fmt::format("fetool-fuzz-{}", getpid());
  std::deque<FileReader> keys;
  Passphrase passphrase{nullptr, true};
  Site site{iris::protocol(), keys, passphrase, false};
};

Party& party(std::string_view role) {
  static Door door;
  return door.site.party(role);
}

Connection connection_on(int socket) {
  return {Descriptor(socket), Descriptor(dup(socket)), "the other end"};
}

Enclosures enclosures_of(const Case& input) {
  Enclosures enclosures;
  const auto kind = input.options.text("kind");
  if (!kind) {
    for (const auto& part : input.parts) {
      enclosures.add(Envelope(bytes_of(part.second), "a part"));
    }
    return enclosures;
  }
  MemorySink bytes;
  Wire wire(party("client"), *kind == "probe" ? "probe" : "enrolment", bytes);
  for (auto part : input.parts) {
    const auto fields = [&](Chunk& chunk) { chunk.rest(part.second); };
    part.first == "sealed" ? wire.sealed(server_role, fields) : wire.chunk(fields);
  }
  wire.finish();
  enclosures.add(Envelope(bytes.view(), "the parts"));
  return enclosures;
}

Verified<Reply> next_reply(Connection& connection) {
  return Envelope(receive_framed(connection, most_framed_bytes), "the reply")
      .open<Reply>(party("client"));
}

// Whether the server is still willing to go on.
bool give_order(const Case& input, Connection& connection) {
  const auto number = [&](std::string_view name) {
    return static_cast<std::int64_t>(input.number(name, 0, 9).value_or(0));
  };
  send_framed(connection, message_to_bytes(Envelope(party("client"), Hello{"first"})));
  const Order order{"server",
                    next_reply(connection)->invitation,
                    number("exchange"),
                    number("first"),
                    number("end"),
                    60'000,
                    "client",
                    {},
                    SecretBytes(input.file.begin(), input.file.end()),
                    enclosures_of(input)};
  const SecretBytes request = message_to_bytes(Envelope(party("client"), order));
  send_framed(connection, request);
  try {
    order.enclosures.send(connection);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): it may refuse without reading on
  }
  const Verified<Reply> reply = next_reply(connection);
  require(reply->ticket == ticket_for(order.invitation, request),
          "a listed device gets the reply to its order");
  require(!reply->refusal || reply->enclosures.entries.empty(), "a refusal encloses nothing");
  require(reply->refusal || order.exchange == 0, "no login goes on where nobody is enrolled");
  return !reply->invitation.empty();
}

bool run_serve(const Case& input) {
  std::array<int, 2> ends{};
  require(socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) == 0, "a socket can be made");
  Party& server = party(server_role);
  party("client").database();
  // Anything that it throws but an Error is a broken promise.
  std::future<bool> served = std::async(std::launch::async, [&] {
    Connection connection = connection_on(ends[1]);
    try {
      return !serve(server, connection, -1);
    } catch (const Error&) {
      return false;
    }
  });
  Connection connection = connection_on(ends[0]);
  connection.deadline = Clock::now() + std::chrono::minutes(1);
  bool goes_on = true;
  if (input.options.has("exchange")) {
    goes_on = give_order(input, connection);
  } else {
    send(ends[0], input.file.data(), input.file.size(), MSG_NOSIGNAL);
  }
  shutdown(ends[0], SHUT_WR);
  const bool accepted = served.get() && goes_on;
  require(dynamic_cast<login::Server&>(server).list().ids.empty(),
          "nobody is enrolled by made-up bytes");
  return accepted;
}

std::vector<std::string> serve_seeds() {
  MemorySink hello;
  Envelope(party("client"), Hello{"recorded"}).write(hello);
  const std::string alice(text_of(ByteWriter().text("alice").view()));
  const std::string replace(1, '\0');
  return {
      std::string(text_of(ByteWriter().sized(hello.view()).view())),
      "--exchange=1 --first=0 --end=1\n" + alice,
      "--exchange=1 --first=2 --end=3 --kind=probe\n" + alice + "\n--part sealed\n" +
          std::string(200, 'x'),
      "--exchange=1 --first=2 --end=3\n" + alice + "\n--part whole\n" +
          std::string(text_of(hello.view())),
      "--exchange=0 --first=1 --end=2 --kind=enrolment\n" + replace + "\n--part sealed\n" + alice};
}

}  // namespace

Target serve_target() {
  return {"serve", run_serve, serve_seeds};
}

}  // namespace fetool::fuzz
