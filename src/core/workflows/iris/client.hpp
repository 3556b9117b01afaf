#pragma once

#include <filesystem>

#include "core/workflows/common/call.hpp"
#include "core/workflows/iris/protocol.hpp"

// The capture device's files: the templates that it reads, and users' tokens.
namespace fetool::iris {

struct Captures {
  std::vector<Template> eyes;
  std::vector<std::optional<std::string>> own_ids;
  std::vector<std::string> places;
  std::vector<std::string> encoders;
};

// Every template of the call's inputs. One that has too few valid bits ever to match is bad input
// for an enrolment, as are lookalikes. As a probe it is warned of, and fails like any other.
enum class CapturedFor { enrolment, login };
Captures read_captures(Call& call, const Settings& settings, CapturedFor purpose);

// Bad input if a capture and the token both name their encoders, and these differ.
void require_enrolled_encoder(const Captures& captures, const Token& token);

struct NewPeople {
  std::vector<Token> tokens;
  std::vector<store::Person> people;
};

NewPeople enrol_all(const Protocol& protocol, const Captures& captures,
                    const std::vector<std::string>& ids);

constexpr OptionSpec token_option{"token", "FILE", "the person's token"};
constexpr OptionSpec new_token_option{"token", "OUTFILE",
                                      "where to write the token; for several, a folder"};
constexpr OptionSpec token_passphrase_option{"token-passphrase-file", "FILE",
                                             "the token's passphrase, if it is not the keys'"};

// Where tokens are kept: the file or folder that --token names, or else `usual_folder`. In a folder
// a token's name has its enrolment in it, so a new one never takes the place of one still in use.
class TokenFiles {
 public:
  TokenFiles(Call& call, const std::optional<std::filesystem::path>& usual_folder);
  TokenFiles(const TokenFiles&) = delete;
  TokenFiles& operator=(const TokenFiles&) = delete;
  // Takes back the tokens written since keep() was last called.
  ~TokenFiles();

  // Fails now, before any work, if this many tokens could not be written.
  void prepare(std::size_t count);
  void write(const NewPeople& enrolled);
  // Only now does a new token take the place of an old one.
  void keep();

  // Bad input if the token is of another enrolment. With no id, --token must name a file.
  Token read(const std::optional<std::string>& id, const store::Tag& enrolment);
  std::filesystem::path path_of(const std::string& id, const store::Tag& enrolment) const;
  void erase(const std::string& id, const store::Tag& enrolment) const;

 private:
  Passphrase& passphrase() { return own_passphrase_ ? *own_passphrase_ : call_.passphrase; }
  bool wants_protection() const;

  Call& call_;
  std::filesystem::path place_;
  bool is_folder_;
  std::optional<Passphrase> own_passphrase_;
  std::vector<std::filesystem::path> unkept_;
  bool replacing_ = false;
};

}  // namespace fetool::iris
