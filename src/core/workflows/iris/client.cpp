#include "core/workflows/iris/client.hpp"

#include <algorithm>

#include "core/base/progress.hpp"
#include "core/base/text.hpp"
#include "core/biometrics/eye_batch.hpp"
#include "core/format/message.hpp"
#include "core/workflows/common/lookalike_guard.hpp"
#include "core/workflows/iris/records.hpp"

namespace fetool::iris {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t longest_encoder = 256;

// Enough of the id to tell whose token it is, with nothing that a path or a shell would act on.
std::string token_name(const std::string& id, const store::Tag& enrolment) {
  std::string name = id.substr(0, 48);
  for (char& c : name) {
    c = is_party_name(std::string{'a', c}) && c != '.' ? c : '_';
  }
  name.front() = name.front() == '-' ? '_' : name.front();
  return fmt::format("{}.{}.token", name, to_hex(enrolment));
}

}  // namespace

Captures read_captures(Call& call, const Settings& settings, CapturedFor purpose) {
  Captures captures;
  for (Input& file : call.inputs) {
    for (auto& bits :
         input::read_iris_templates(file.data(), call.options, settings.layout.shape)) {
      const std::string& place = captures.places.emplace_back(bits.place);
      if (bits.encoder.size() > longest_encoder || !is_printable(bits.encoder)) {
        throw bad_input("{}: its iris_code_version is not printable text of up to {} bytes", place,
                        longest_encoder);
      }
      captures.encoders.push_back(bits.encoder);
      captures.own_ids.push_back(bits.id);
      captures.eyes.push_back(to_template(std::move(bits), settings.layout));
      if (can_match(captures.eyes.back(), settings.min_bits)) {
        continue;
      }
      const std::string fault = fmt::format(
          "{}: has no more than {} valid bits, so it cannot match", place, settings.min_bits);
      if (purpose == CapturedFor::enrolment) {
        throw bad_input("{}", fault)
            .with_hint(fmt::format("capture the eye again; in this layout a mask bit of 1 means {}",
                                   settings.layout.mask_marks_noise ? "noisy" : "valid"));
      }
      call.console.warn(fault);
    }
  }
  if (purpose == CapturedFor::enrolment) {
    const Rule rule{settings.layout.shape, settings.shifts, settings.min_bits, settings.threshold,
                    settings.full_bits};
    refuse_lookalikes(
        call.options, count_matching_pairs(captures.eyes, rule),
        fmt::format("either these are mostly one eye, or the threshold {} is too large",
                    settings.threshold));
  }
  return captures;
}

void require_enrolled_encoder(const Captures& captures, const Token& token) {
  for (std::size_t i = 0; i < captures.encoders.size(); ++i) {
    const std::string& encoder = captures.encoders[i];
    if (!encoder.empty() && !token.encoder.empty() && encoder != token.encoder) {
      throw bad_input("{}: was made by the encoder {}, and the enrolled code by {}",
                      captures.places[i], in_quotes(encoder), in_quotes(token.encoder))
          .with_hint("codes of different iris_code_version do not compare; enrol the person again");
    }
  }
}

NewPeople enrol_all(const Protocol& protocol, const Captures& captures,
                    const std::vector<std::string>& ids) {
  NewPeople enrolled;
  Progress progress("enrolling", ids.size());
  for (std::size_t i = 0; i < ids.size(); ++i, progress.advance()) {
    auto [token, record] = enrol(protocol, captures.eyes[i]);
    token.encoder = captures.encoders[i];
    enrolled.tokens.push_back(token);
    enrolled.people.push_back({ids[i], token.enrolment, record_to_bytes(protocol, record)});
  }
  return enrolled;
}

TokenFiles::TokenFiles(Call& call, const std::optional<fs::path>& usual_folder) : call_(call) {
  if (!usual_folder) {
    call.options.require("token");
  }
  const auto named = call.options.text("token");
  place_ = named ? fs::path(*named) : *usual_folder;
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
         (call_.step.party == everyone && call_.keys.front().is_protected());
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

void TokenFiles::write(const NewPeople& enrolled) {
  if (is_folder_) {
    make_private_folder(place_);
  }
  for (std::size_t i = 0; i < enrolled.tokens.size(); ++i) {
    const Token& token = enrolled.tokens[i];
    fs::path path = path_of(enrolled.people[i].id, token.enrolment);
    if (replacing_) {
      path = fmt::format("{}.{}.new", fs::canonical(path).string(), to_hex(token.enrolment));
    }
    OutputFile file(path, {.secret = true});
    Header header{"token", call_.setup()};
    if (!token.encoder.empty()) {
      header.details["encoder"] = token.encoder;
    }
    FileWriter out(file, header, wants_protection() ? &passphrase() : nullptr);
    out.chunk(ByteWriter().raw(token.enrolment).raw(token.seed).view());
    out.finish();
    file.commit();
    unkept_.push_back(path);
  }
}

void TokenFiles::keep() {
  const std::vector<fs::path> written = std::exchange(unkept_, {});
  if (replacing_) {
    fs::rename(written.front(), fs::canonical(place_));
    sync_folder(folder_of(written.front()));
  }
}

Token TokenFiles::read(const std::optional<std::string>& id, const store::Tag& enrolment) {
  const fs::path path = id ? path_of(*id, enrolment) : place_;
  if (id && is_folder_ && !fs::exists(path)) {
    throw bad_input("{}: holds no token for {}", place_.string(), in_quotes(*id))
        .with_hint("--token names one that is kept elsewhere");
  }
  FileReader file(Source::open(path));
  file.expect("token", call_.setup());
  file.unlock(passphrase());
  Token token;
  ByteReader in = file.fields();
  in.fill(token.enrolment);
  in.fill(token.seed);
  in.expect_end();
  file.finish();
  if (file.header().details.contains("encoder")) {
    token.encoder = text_detail(file, "encoder");
  }
  if (token.enrolment != enrolment) {
    throw bad_input("{}: is not the token of the person who is being challenged", file.name())
        .with_hint("it is another's, or from an enrolment that has been replaced");
  }
  return token;
}

void TokenFiles::erase(const std::string& id, const store::Tag& enrolment) const {
  if (is_folder_) {
    fs::remove(path_of(id, enrolment));
  }
}

}  // namespace fetool::iris
