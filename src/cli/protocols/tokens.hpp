#pragma once

#include "cli/protocols/invocation.hpp"
#include "core/protocol/login/token.hpp"

namespace fetool {

// The arguments of the steps that read, write or check tokens.
ArgumentList token_arguments();

// Where tokens are kept: the file or folder that --token names, or else the whole folder's own. In
// a folder a token's name has its enrolment in it, so a new one never takes the place of one that
// is still in use.
class TokenFiles final : public login::NewTokens {
 public:
  TokenFiles(Call& call, Site& site);
  TokenFiles(const TokenFiles&) = delete;
  TokenFiles& operator=(const TokenFiles&) = delete;
  ~TokenFiles() override;

  void prepare(std::size_t count) override;
  void write(const std::string& id, const login::Token& token) override;
  login::Token existing(const std::string& id, const std::optional<store::Tag>& enrolment) override;
  void keep() override;
  // For when it is not known whether the server has the enrolment: new tokens stay, and so do old.
  void leave();

  // Bad input if the token is of another enrolment. With no id, --token must name a file.
  login::Token read(const std::optional<std::string>& id, const store::Tag& enrolment);
  void erase(const store::Person& person) const;
  void check(const store::Person& person, const VerifyingKey& token_key);
  // How many of those that were checked have no token here.
  std::size_t missing() const { return missing_; }
  std::string place() const { return place_; }

 private:
  std::filesystem::path path_of(const std::string& id, const store::Tag& enrolment) const;
  login::Token read_file(const std::filesystem::path& path);
  Passphrase& passphrase() { return own_passphrase_ ? *own_passphrase_ : call_.passphrase; }
  bool wants_protection() const;

  Call& call_;
  std::filesystem::path place_;
  bool is_folder_;
  std::optional<Passphrase> own_passphrase_;
  std::vector<std::filesystem::path> unkept_;
  std::size_t taken_on_trust_ = 0;
  bool replacing_ = false;
  std::size_t missing_ = 0;
};

}  // namespace fetool
