#include "core/protocol/routes/messages.hpp"

#include <map>
#include <numeric>

#include "core/base/remedy.hpp"
#include "core/base/text.hpp"
#include "core/protocol/identification/messages.hpp"
#include "core/protocol/results.hpp"

namespace fetool::routes {
namespace {

constexpr std::size_t most_enclosures = 16;
constexpr std::uint64_t most_enclosure_bytes = std::uint64_t{1} << 40;
constexpr std::size_t longest_cause = 4096;

void refusal_fields(Chunk& chunk, std::optional<Error>& refusal) {
  auto status = static_cast<std::uint8_t>(refusal ? static_cast<int>(refusal->failure()) : 0);
  if (chunk.number(status); status == 0) {
    return;
  }
  chunk.require(
      status >= static_cast<int>(Failure::usage) && status <= static_cast<int>(Failure::refused),
      "its status is not a refusal's");
  const Error known = refusal.value_or(Error(Failure::system, {}));
  std::string cause = std::string(known.what()).substr(0, longest_cause);
  std::string hint = known.hint();
  auto remedy = static_cast<std::uint8_t>(known.remedy());
  std::vector<std::string> details = known.remedy_details();
  chunk.text(cause).text(hint).number(remedy).each(details,
                                                   [&](std::string& one) { chunk.text(one); });
  refusal = Error(static_cast<Failure>(status), cause)
                .with_hint(hint)
                .with_remedy(static_cast<Remedy>(remedy), details);
}

// Scores stay with the party that saw them.
void verdicts_fields(Chunk& chunk, Verdicts& verdicts) {
  chunk.each(verdicts.each, [&](Verdict& verdict) {
    auto result = static_cast<std::uint8_t>(verdict.result);
    std::uint64_t count = verdict.ids.size();
    chunk.number(result).number(count).require(result <= Verdict::ambiguous, "it is no verdict");
    verdict.result = static_cast<Verdict::Result>(result);
    for (std::size_t i = 0; i < count; ++i) {
      chunk.text(chunk.reading() ? verdict.ids.emplace_back() : verdict.ids[i]);
      chunk.require(is_printable(verdict.ids[i]), "an id is not text");
    }
  });
  chunk.require(!verdicts.each.empty(), "it has no verdict");
}

}  // namespace

void Enclosures::add(const Envelope& message) {
  const auto& parcel = parcels.emplace_back(message.parcel());
  const Digest fingerprint = parcel->fingerprint();
  entries.push_back({parcel->size(), parcel->digests().size(), fingerprint});
}

std::uint64_t Enclosures::size() const {
  return std::transform_reduce(entries.begin(), entries.end(), std::uint64_t{0}, std::plus(),
                               [](const Entry& entry) { return entry.size; });
}

void Enclosures::fields(Wire& wire) {
  wire.chunk([&](Chunk& chunk) {
    chunk.each(entries, [&](Entry& entry) {
      chunk.number(entry.size).number(entry.chunks).array(entry.fingerprint);
      chunk.require(entry.size <= most_enclosure_bytes && entries.size() <= most_enclosures,
                    "it encloses too much");
    });
  });
}

void Enclosures::send(Connection& connection) const {
  for (const auto& parcel : parcels) {
    parcel->copy_to(connection);
  }
}

std::vector<Envelope> Enclosures::receive(Connection& connection, const std::string& sender) const {
  std::vector<Envelope> messages;
  for (const Entry& entry : entries) {
    auto parcel = std::make_shared<Parcel>();
    connection.copy_to(*parcel, entry.size);
    if (entry.fingerprint == Digest{} || parcel->fingerprint(entry.chunks) != entry.fingerprint) {
      throw Error(Failure::system, fmt::format("{}: brought another message than {} sent",
                                               connection.name(), sender));
    }
    messages.emplace_back(std::move(parcel), "the message from " + sender);
  }
  return messages;
}

void Order::fields(Wire& wire) {
  constexpr std::int64_t most_milliseconds = std::int64_t{1} << 40;
  wire.detail("invitation", invitation);
  wire.detail("exchange", exchange, 0, INT32_MAX);
  wire.detail("first_step", first_step, 0, INT32_MAX);
  wire.detail("end_step", end_step, first_step + 1, INT32_MAX);
  wire.detail("milliseconds", milliseconds, 0, most_milliseconds);
  wire.sealed(reader, [&](Chunk& chunk) { chunk.text(starter).array(tag).rest(arguments); });
  enclosures.fields(wire);
}

void Reply::fields(Wire& wire) {
  std::int64_t is_sealed = reader ? 1 : 0;
  wire.detail("ticket", ticket);
  wire.detail("sealed", is_sealed, 0, 1);
  const auto body = [&](Chunk& chunk) {
    refusal_fields(chunk.text(invitation).text(key), refusal);
  };
  if (is_sealed == 1) {
    wire.sealed(reader.value_or(PublicIdentity()), &wire.party().identity(), body);
  } else {
    wire.chunk(body);
  }
  enclosures.fields(wire);
}

bool Result::travels(std::type_index type) {
  return type == typeid(Verdicts) || type == typeid(Enrolled) || type == typeid(GalleryState);
}

void Result::fields(Wire& wire) {
  const std::map<std::string, std::any> blanks{
      {"verdicts", Verdicts()}, {"enrolled", Enrolled()}, {"state", GalleryState()}};
  std::string of;
  for (const auto& [name, blank] : blanks) {
    of = blank.type() == value.type() ? name : of;
  }
  wire.detail("of", of);
  wire.require(blanks.contains(of), "it is no result");
  if (wire.reading()) {
    value = blanks.at(of);
  }
  wire.sealed(reader, [&](Chunk& chunk) {
    chunk.array(tag);
    if (auto* enrolled = std::any_cast<Enrolled>(&value)) {
      chunk.number(enrolled->count).text(enrolled->noun);
      return;
    }
    if (auto* state = std::any_cast<GalleryState>(&value)) {
      chunk.text(state->revision).text(state->tuning);
      return;
    }
    // Padded, so that its size does not show whether anyone matched.
    constexpr std::size_t room_for_each = 1088;
    auto& verdicts = std::any_cast<Verdicts&>(value);
    const auto write = [&](ByteWriter& out) {
      ByteWriter bytes;
      Chunk inner(bytes);
      verdicts_fields(inner, verdicts);
      const std::size_t size = bytes.view().size();
      out.sized(bytes.view())
          .raw(Bytes(std::max(room_for_each * verdicts.each.size(), size) - size, 0));
    };
    chunk.either(write, [&](ByteReader& in) {
      ByteReader bytes(in.sized(), in.name());
      Chunk inner(bytes);
      verdicts_fields(inner, verdicts);
      in.rest();
    });
  });
}

std::string ticket_for(const std::string& invitation, ByteView request) {
  return to_hex(digest_of({label("fetool ticket"), bytes_of(invitation), request}));
}

void send_framed(Connection& connection, ByteView message) {
  connection.write(ByteWriter().sized(message).view());
}

SecretBytes receive_framed(Connection& connection, std::size_t most) {
  std::array<std::uint8_t, sizeof(std::uint64_t)> start{};
  connection.read(start);
  const auto size = ByteReader(start, connection.name()).number<std::uint64_t>();
  if (size > most) {
    throw bad_input("{}: does not speak fetool's protocol for routes", connection.name());
  }
  SecretBytes bytes(size);
  connection.read(bytes);
  return bytes;
}

}  // namespace fetool::routes
