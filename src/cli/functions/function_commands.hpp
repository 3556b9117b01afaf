#pragma once

#include "cli/commands/call.hpp"
#include "cli/functions/decryption.hpp"
#include "cli/input/vector_reader.hpp"

// The rows that the tables of the functional-encryption workflows share.
namespace fetool {

constexpr FileKind public_key_kind{"public-key", FileKind::setup_key, false, "anyone"};
constexpr FileKind master_key_kind{"master-key", FileKind::setup_key, true,
                                   "the key authority alone"};
constexpr FileKind client_key_kind{"client-key", FileKind::setup_key, true, "its client alone"};
constexpr FileKind ciphertext_kind{"ciphertext", FileKind::message, false, "anyone"};

constexpr OptionSpec keep_ids_option{"keep-ids", "",
                                     "let the rows' ids travel with them, unencrypted"};

inline Command encrypt_command(std::string_view key, void (*run)(Call&),
                               const OptionSpecs& more = {keep_ids_option}) {
  return {key, "encrypt", user_data, ciphertext_kind.name, input::reading_options() + more, run};
}

inline Command keygen_command(std::string_view key, std::string_view makes, void (*run)(Call&),
                              OptionSpecs more = {}) {
  more.push_back({"reveal", "", "issue keys although they give plaintexts away"});
  more.push_back(protect_option);
  return {key, "keygen", user_data, makes, input::reading_options() + more, run};
}

inline Command decrypt_command(std::string_view key, void (*run)(Call&)) {
  return {key, "decrypt", ciphertext_kind.name, results, Decryption::options(), run};
}

}  // namespace fetool
