#pragma once

#include "cli/commands/call.hpp"

namespace fetool {

constexpr OptionSpec no_passphrase_option{
    "no-passphrase", "", "leave the new secrets unprotected, although their maker is protected"};

// Whether the options give the secrets of a new folder, which `what` names, a passphrase of their
// own. With `must_choose` it is a usage error to leave that unsaid.
inline bool wants_new_passphrase(const Options& options, bool must_choose, std::string_view what) {
  const bool wanted = options.has("new-passphrase-file") || options.has(protect_option.name);
  const bool declined = options.has(no_passphrase_option.name);
  if (wanted && declined) {
    throw usage_error("--no-passphrase goes with neither --protect nor --new-passphrase-file");
  }
  if (must_choose && !wanted && !declined) {
    throw usage_error("{} would have no passphrase, although these keys have one", what)
        .with_hint("give --protect, --new-passphrase-file FILE or --no-passphrase");
  }
  return wanted;
}

}  // namespace fetool
