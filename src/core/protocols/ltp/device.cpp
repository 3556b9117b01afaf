#include "core/protocols/ltp/device.hpp"

#include <algorithm>

#include "core/base/progress.hpp"
#include "core/base/remedy.hpp"
#include "core/base/text.hpp"
#include "core/protocol/logging.hpp"
#include "core/protocol/site.hpp"
#include "core/protocol/tuning.hpp"
#include "core/random/system.hpp"
#include "core/schemes/paillier_face/shuffle.hpp"
#include "core/schemes/paillier_ipfe/residues.hpp"

namespace fetool::ltp {
namespace {

Digest grant_digest(const Setup& setup, ByteView sealed) {
  return digest_of({label("fetool ltp grant"), bytes_of(setup.id), sealed});
}

void require_same_id(const std::string& id, const std::string& expected) {
  if (id != expected) {
    throw bad_input("is for someone other than {}", in_quotes(expected));
  }
}

}  // namespace

Identity identity_of_devices(const Seed& seed) {
  return {"devices", "device", seed};
}

Enroller::Enroller(Site& site, FileReader& key) : Party(site, key), keys_(*this) {
  ByteReader in = scheme_keys().fields(1);
  devices_ = PublicIdentity::read(in);
  in.expect_end();
}

Enrolment Enroller::enrol(const NewFaces& people, const Admission& admission) {
  if (auto* server = site().beside<login::Server>(server_role)) {
    server->expect(people.ids, admission);
  }
  return {[this, &people] { return encrypt_each(people); }};
}

Pieces<Person> Enroller::encrypt_each(const NewFaces& people) const {
  std::optional<Progress> progress;
  if (people.ids.size() > 1) {
    progress.emplace("enrolling", people.ids.size());
  }
  for (std::size_t i = 0; i < people.ids.size(); ++i) {
    paillier_face::ShuffleKey shuffle;
    random::system_bytes(shuffle);
    const Bytes sealed = devices_.seal(ByteWriter().raw(shuffle).text(people.ids[i]).view());
    const Signature signature = identity().signing_key().sign(grant_digest(setup(), sealed));
    Person person;
    person.id = people.ids[i];
    person.enrolment = store::fresh_tag();
    person.grant = ByteWriter().raw(signature).raw(sealed).take();
    person.reference = encrypt_reference(
        keys_.public_key, paillier_face::shuffle_reference(reference_of(people.faces[i]), shuffle),
        random::fresh_seed());
    co_yield person;
    if (progress) {
      progress->advance();
    }
  }
}

Device::Device(Site& site, FileReader& key)
    : Party(site, key), keys_(*this), key_pair_{keys_.public_key} {
  ByteReader in = scheme_keys().fields(1);
  key_pair_.secret_key.order = paillier::read_limbs(in, keys_.settings.packing.modulus_limbs());
  key_pair_.secret_key.inverse = paillier::read_limbs(in, keys_.settings.packing.modulus_limbs());
  in.fill(shared_seed_);
  in.expect_end();
  if (!is_consistent(key_pair_)) {
    in.damaged("its secret key does not fit its modulus");
  }
}

store::SentQueries Device::sent_queries() {
  return {database(), keys_.settings.policy, store::now(database())};
}

paillier_face::ShuffleKey Device::open_grant(const Grant& grant, const std::string& id) {
  ByteReader parts(grant, "its grant");
  const ByteView signature = parts.raw(sizeof(Signature));
  const ByteView sealed = parts.rest();
  const auto opened = identity_of_devices(shared_seed_).unseal(sealed);
  if (!is_signed_by(peer("enroller").verifying_key, grant_digest(setup(), sealed), signature) ||
      !opened) {
    throw bad_input("its shuffle key is not the enroller's, and could show the face to the server");
  }
  paillier_face::ShuffleKey shuffle;
  ByteReader in(*opened, "its grant");
  in.fill(shuffle);
  require_same_id(in.text(), id);
  return shuffle;
}

Query Device::ask(const Verified<Challenge>& challenge, const Face& face,
                  const RequiredClaim& claim) {
  Query query{challenge->tag, store::fresh_tag()};
  for (const Grant& grant : challenge->grants) {
    const auto shuffle = at_place(challenge.name(), [&] { return open_grant(grant, claim.id); });
    for (const Probe& picture : face.pictures) {
      query.positions.push_back(paillier_face::shuffle_probe(picture, shuffle));
    }
  }
  if (!site().together()) {
    store::Transaction transaction(database());
    query.reports = sent_queries().send(
        query.tag, claim.id, derived_seed("fetool ltp capture", bytes_of(face.pictures[0])));
    transaction.commit();
    probe_tag = query.tag;
  }
  return query;
}

// All or none, so that one bad response costs the others nothing.
void Device::use_up(const All<Response>& responses, const std::string& id, const Awaited& awaited) {
  store::Transaction transaction(database());
  const store::SentQueries sent = sent_queries();
  for (const Verified<Response>& response : responses) {
    at_place(response.name(), [&] { require_same_id(sent.id_awaiting(response->query), id); });
  }
  // All must match, so it is enough that one is for whoever stands at the device now.
  const auto is_awaited = [&](const Verified<Response>& response) {
    return awaited.probe ? response->query == *awaited.probe : !sent.is_stale(response->query);
  };
  if (std::ranges::none_of(responses, is_awaited)) {
    const std::string& name = responses.back().name();
    throw awaited.probe
        ? refusal("{}: answers another probe than the one that is awaited", name)
        : refusal("{}: is stale: this device has made a newer probe for that id", name)
              .with_remedy(Remedy::name_probe);
  }
  const store::Log log(database());
  for (std::size_t i = 0; i < responses.size(); ++i) {
    // It may have been given twice.
    at_place(responses[i].name(), [&] { sent.id_awaiting(responses[i]->query); });
    sent.decide(decided_[i]);
    // With no id, as this device would never hear of a removal. The server's log has it.
    log_decisions(log, name(), {{{decided_[i].matched ? Verdict::match : Verdict::no_match}}}, {});
  }
  transaction.commit();
}

// Equation 1 of the paper over all the pictures, divided by their number so that one threshold
// serves. Of several references, the best counts.
double Device::score_of(const Verified<Response>& response) const {
  const auto pictures = static_cast<std::size_t>(response->pictures.value_or(1));
  std::uint64_t best = 0;
  for (std::size_t first = 0; first < response->scores.size(); first += pictures) {
    std::uint64_t sum = 0;
    for (const bigint::Limbs& score : std::span(response->scores).subspan(first, pictures)) {
      const auto units = decrypt_score(key_pair_, score);
      if (!units) {
        throw bad_input("the response does not decrypt to a score").at(response.name());
      }
      sum += *units;
    }
    best = std::max(best, sum);
  }
  return static_cast<double>(best) / static_cast<double>(unit * pictures);
}

Verdicts Device::decide(const All<Response>& responses, const RequiredClaim& claim,
                        const Awaited& awaited) {
  Verdicts verdicts;
  decided_.clear();
  for (const Verified<Response>& response : responses) {
    const double score = score_of(response);
    const bool matched =
        score >= at_place(response.name(), [&] {
                   return settings_from_json(tuned(setup().params, response->tuning));
                 }).threshold;
    verdicts.each.push_back(matched ? Verdict{Verdict::match, {claim.id}, score}
                                    : Verdict{Verdict::no_match, {}, score});
    decided_.push_back({response->query, matched});
  }
  if (!site().together()) {
    use_up(responses, claim.id, awaited);
  }
  return verdicts;
}

Reports Device::report() {
  return {std::exchange(decided_, {})};
}

}  // namespace fetool::ltp
