#include "core/protocol/login/device.hpp"

#include "core/base/progress.hpp"
#include "core/base/signals_held.hpp"
#include "core/base/text.hpp"
#include "core/protocol/site.hpp"

namespace fetool::login {
namespace {

using MadeTokens = std::vector<std::pair<std::string, Token>>;

// The tokens come first, since a record without its token would lock the person out. A crash
// before the server's commit leaves only tokens that open nothing; after it, only old ones.
void hand_out(Site::Run& run, Server* server, NewTokens& tokens, const MadeTokens& made) {
  const auto write_tokens = [&tokens, made] {
    for (const auto& [id, token] : made) {
      tokens.write(id, token);
    }
  };
  if (server == nullptr) {
    run.when_made(write_tokens);  // Sealing can end the process, and would strand them.
    run.when_delivered([&tokens] { tokens.keep(); });
    return;
  }
  run.when_delivered([&tokens, held = std::make_shared<SignalsHeld>()] { tokens.keep(); });
  write_tokens();
  // The records may be there all the same, if it was the last flush that failed.
  run.if_failed([server, &tokens, id = made[0].first, tag = made[0].second.enrolment] {
    if (server->people().enrolment_of(id) == tag) {
      tokens.keep();
    }
  });
}

}  // namespace

std::vector<NewSample> make_samples(Party& device, const Newcomers& people, NewTokens& tokens,
                                    const Admission& admission, const MakeRecord& make_record) {
  auto* server = device.site().beside<Server>(server_role);
  if (server != nullptr) {
    server->peer(device.name());
    server->expect(people.ids, admission);
  }
  const bool is_adding = admission.mode == store::Enrolling::add;
  if (!is_adding) {
    tokens.prepare(RowsByPerson(people.ids).people());
  }
  std::vector<NewSample> samples;
  MadeTokens made;
  Progress progress("enrolling", people.ids.size());
  for (const Sample& sample : people.templates()) {
    const std::string& id = people.ids[samples.size()];
    const store::Tag tag = store::fresh_tag();
    if (made.empty() || made.back().first != id) {
      const auto enrolment = server != nullptr ? server->people().enrolment_of(id) : std::nullopt;
      made.emplace_back(
          id, is_adding ? tokens.existing(id, enrolment) : Token::fresh(tag, sample.encoder));
    }
    const Token& token = made.back().second;
    require_same_encoder(token, sample);
    samples.push_back({id, token.enrolment, tag, make_record(token, tag, sample)});
    if (tag != token.enrolment) {
      samples.back().by_token = token.signing_key().sign(samples.back().digest());
    }
    progress.advance();
  }
  if (!is_adding) {
    hand_out(device.site().run(), server, tokens, made);
  }
  return samples;
}

void require_same_encoder(const Token& token, const Sample& sample) {
  if (!sample.encoder.empty() && !token.encoder.empty() && sample.encoder != token.encoder) {
    throw bad_input("{}: was made by the encoder {}, and the enrolled code by {}", sample.place,
                    in_quotes(sample.encoder), in_quotes(token.encoder))
        .with_hint("codes of different iris_code_version do not compare; enrol the person again");
  }
}

}  // namespace fetool::login
