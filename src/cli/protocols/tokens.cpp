#include "cli/protocols/tokens.hpp"

#include <algorithm>

#include "cli/protocols/arguments.hpp"
#include "cli/protocols/enrolment_ids.hpp"
#include "core/base/text.hpp"
#include "core/protocol/login/token_server.hpp"

namespace fetool {
namespace {

namespace fs = std::filesystem;

constexpr OptionSpec token_option{"token", "FILE", "the person's token"};
constexpr OptionSpec new_token_option{"token", "OUTFILE",
                                      "where to write the token; for several, a folder"};
constexpr OptionSpec token_passphrase_option{"token-passphrase-file", "FILE",
                                             "the token's passphrase, if it is not the keys'"};

// Enough of the id to tell whose token it is, with nothing that a path or a shell would act on.
std::string token_name(const std::string& id, const store::Tag& enrolment) {
  std::string name = id.substr(0, 48);
  for (char& c : name) {
    c = is_party_name(std::string{'a', c}) && c != '.' ? c : '_';
  }
  name.front() = name.front() == '-' ? '_' : name.front();
  return fmt::format("{}.{}.token", name, to_hex(enrolment));
}

login::AwaitedChallenge awaited_challenge(const Invocation& running) {
  if (!running.call.options.has(challenge_option.name)) {
    return {};
  }
  return {read_challenge(running.call, "challenge")};
}

}  // namespace

ArgumentList token_arguments() {
  const auto source = [](Invocation& running) {
    const auto id =
        running.runs_whole_exchange() ? std::optional(required_id(running.call)) : std::nullopt;
    // A token is read once, however many samples it serves.
    return login::TokenSource{
        [&files = running.tokens(), id,
         token = std::optional<login::Token>()](const store::Tag& enrolment) mutable {
          if (!token || token->enrolment != enrolment) {
            token = files.read(id, enrolment);
          }
          return *token;
        }};
  };
  const auto check = [](Invocation& running) {
    return login::TokenCheck{[&running](const store::Person& person, const VerifyingKey& key) {
      if (running.site.together()) {
        running.tokens().check(person, key);
      }
    }};
  };
  return {argument<login::TokenSource>({token_option, token_passphrase_option}, source),
          only_alone(argument<login::AwaitedChallenge>({challenge_option}, awaited_challenge)),
          argument<login::TokenCheck>({token_passphrase_option}, check),
          {typeid(login::NewTokens),
           [](const Step&, bool) {
             return OptionSpecs{new_token_option, protect_option, token_passphrase_option};
           },
           [](Invocation& running) {
             // The invocation owns it.
             return Argument::Value(Argument::Value(),
                                    static_cast<login::NewTokens*>(&running.tokens()));
           }}};
}

TokenFiles::TokenFiles(Call& call, Site& site) : call_(call) {
  if (!site.together()) {
    call.options.require("token");
  }
  const auto named = call.options.text("token");
  place_ = named ? fs::path(*named) : folder_of(site.party(server_role).folder()) / "tokens";
  is_folder_ = !named || named->ends_with('/') || fs::is_directory(place_);
  if (const auto file = call.options.text("token-passphrase-file")) {
    own_passphrase_.emplace(passphrase_from(file, call.console));
  }
}

TokenFiles::~TokenFiles() {
  for (const fs::path& path : unkept_) {
    std::error_code ignored;
    fs::remove(path, ignored);
  }
}

bool TokenFiles::wants_protection() const {
  return own_passphrase_ || call_.request.passphrase_file ||
         call_.options.has(protect_option.name) ||
         (call_.command.party == everyone && call_.keys.front().is_protected());
}

void TokenFiles::prepare(std::size_t count) {
  is_folder_ = is_folder_ || count > 1;
  if (place_ == "-" ||
      (call_.request.output && fs::weakly_canonical(fs::absolute(*call_.request.output)) ==
                                   fs::weakly_canonical(fs::absolute(place_)))) {
    throw usage_error("--token needs a file of its own");
  }
  if (is_folder_ && fs::exists(place_) && !fs::is_directory(place_)) {
    throw usage_error("{}: is not a folder, which {} need", place_.string(),
                      count_of(count, "token"));
  }
  replacing_ = !is_folder_ && fs::exists(place_);
  if (replacing_ && !fs::is_regular_file(place_)) {
    throw usage_error("{}: a token must be written to an ordinary file", place_.string());
  }
  if (replacing_ && !call_.request.force) {
    throw already_exists(place_);
  }
  if (wants_protection()) {
    passphrase().new_protection("the token");  // Asks now, not while the store is locked.
  }
}

fs::path TokenFiles::path_of(const std::string& id, const store::Tag& enrolment) const {
  return is_folder_ ? place_ / token_name(id, enrolment) : place_;
}

void TokenFiles::write(const std::string& id, const login::Token& token) {
  if (is_folder_) {
    make_private_folder(place_);
  }
  fs::path path = path_of(id, token.enrolment);
  if (replacing_) {
    path = fmt::format("{}.{}.new", fs::canonical(path).string(), to_hex(token.enrolment));
  }
  OutputFile file(path, {.secret = true});
  token.write(file, call_.setup(), wants_protection() ? &passphrase() : nullptr);
  file.commit();
  unkept_.push_back(path);
}

void TokenFiles::keep() {
  const std::vector<fs::path> written = std::exchange(unkept_, {});
  if (replacing_) {
    fs::rename(written.front(), fs::canonical(place_));
    sync_folder(folder_of(written.front()));
  }
}

void TokenFiles::leave() {
  if (const std::vector<fs::path> written = std::exchange(unkept_, {}); !written.empty()) {
    call_.console.warn(fmt::format("the server may have this enrolment, so {} has been kept",
                                   (is_folder_ ? place_ : written.front()).string()));
  }
}

login::Token TokenFiles::read_file(const fs::path& path) {
  FileReader file(Source::open(path));
  file.expect("token", call_.setup());
  file.unlock(passphrase());
  return login::Token::read(file);
}

login::Token TokenFiles::existing(const std::string& id,
                                  const std::optional<store::Tag>& enrolment) {
  if (enrolment) {
    return read(id, *enrolment);
  }
  // The server will see whether it is this person's.
  if (is_folder_ || taken_on_trust_++ > 0) {
    throw usage_error("away from the server, --add takes one person, and --token their token");
  }
  return read_file(place_);
}

login::Token TokenFiles::read(const std::optional<std::string>& id, const store::Tag& enrolment) {
  const fs::path path = id ? path_of(*id, enrolment) : place_;
  if (id && is_folder_ && !fs::exists(path)) {
    throw bad_input("{}: holds no token for {}", place_.string(), in_quotes(*id))
        .with_hint("--token names one that is kept elsewhere");
  }
  login::Token token = read_file(path);
  if (token.enrolment != enrolment) {
    throw bad_input("{}: is not the token of the person who is being challenged", path.string())
        .with_hint("it is another's, or from an enrolment that has been replaced");
  }
  return token;
}

void TokenFiles::check(const store::Person& person, const VerifyingKey& token_key) {
  const fs::path path = path_of(person.id, person.enrolment);
  if (!fs::exists(path)) {
    ++missing_;
  } else if (read(person.id, person.enrolment).signing_key().verifying_key() != token_key) {
    throw bad_input("{}: does not fit the record of {}", path.string(), in_quotes(person.id));
  }
}

void TokenFiles::erase(const store::Person& person) const {
  if (is_folder_) {
    fs::remove(path_of(person.id, person.enrolment));
  }
}

}  // namespace fetool
