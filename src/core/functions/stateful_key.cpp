#include "core/functions/stateful_key.hpp"

#include <algorithm>
#include <filesystem>

#include <unistd.h>

#include "core/base/output_file.hpp"
#include "core/base/text.hpp"
#include "core/format/file_writer.hpp"
#include "core/format/sodium.hpp"

namespace fetool::functions {
namespace {

namespace fs = std::filesystem;

// By the name, not the open file, which another use of the key may just have replaced.
std::string real_path(const FileReader& key) {
  std::error_code failure;
  const fs::path path = fs::canonical(key.name(), failure);
  if (failure || !key.source().size() || key.name() == "standard input") {
    throw usage_error("{}: a piped key has no KEY.state beside it", key.name())
        .with_hint("name the key's own file");
  }
  if (fs::hard_link_count(path) > 1) {
    throw usage_error("{}: has another hard link, which would have a KEY.state of its own",
                      key.name())
        .with_hint("keep one name, or use a symbolic link");
  }
  return path;
}

constexpr std::size_t number_digits = 16;
constexpr std::size_t tag_digits = 32;

Json marked(Json details, const store::Mark& mark) {
  details["mark"] = fmt::format("{:0{}}-{:0>{}}", mark.number, number_digits, mark.tag, tag_digits);
  return details;
}

std::optional<store::Mark> mark_of(const FileReader& key) {
  const Json& details = key.header().details;
  if (!details.contains("mark")) {
    return std::nullopt;
  }
  const std::string text = at_place(key.name(), [&] { return text_field(details, "mark"); });
  const auto number = parse_integer(text.substr(0, number_digits));
  if (!number || text.size() != number_digits + 1 + tag_digits) {
    key.damaged("its mark is malformed");
  }
  return *number == 0 ? std::nullopt
                      : std::optional(store::Mark{*number, text.substr(number_digits + 1)});
}

store::KeyState open_state(const FileReader& key, const std::optional<store::Mark>& mark) {
  const std::string path = store::KeyState::path_for(key.name());
  if (mark && !fs::exists(path)) {
    throw refusal("{}: has been used, and {}, which records how, is missing", key.name(), path)
        .with_hint("move or restore the two files together");
  }
  store::KeyState state(path, key.header().setup.id);
  if (mark && !state.has_mark(*mark)) {
    throw refusal("{}: does not record the last use of {}: it is an older copy, or another key's",
                  path, key.name())
        .with_hint("move or restore the two files together");
  }
  return state;
}

}  // namespace

StatefulKey::StatefulKey(const FileReader& key, Passphrase passphrase)
    : name_(key.name()),
      path_(real_path(key)),
      file_size_(*key.source().size()),
      header_(key.header()),
      passphrase_(std::move(passphrase)),
      mark_(mark_of(key)),
      state_(open_state(key, mark_)) {}

bool StatefulKey::is_writable(const FileReader& key) {
  const std::string path = real_path(key);
  const std::string state = store::KeyState::path_for(path);
  return access(folder_of(path).c_str(), W_OK) == 0 &&
         (!fs::exists(state) || access(state.c_str(), W_OK) == 0);
}

FileReader StatefulKey::reopen() {
  FileReader key(Source::open(path_));
  key.expect(header_.kind, header_.setup);
  return key;
}

// In every scheme, a key's first chunk holds enough of its secret.
Seed StatefulKey::derived_secret(std::string_view purpose) {
  FileReader key = reopen();
  key.unlock(passphrase_);
  Digest digest = digest_of({label(purpose), bytes_of(header_.setup.id), key.fields().rest()});
  Seed secret;
  std::ranges::copy(digest, secret.begin());
  wipe(digest.data(), digest.size());
  return secret;
}

void StatefulKey::take_newest_mark() {
  const auto newest = state_.newest_mark();
  FileReader key = reopen();
  if (!newest || mark_of(key) == newest) {
    return;
  }
  key.unlock(passphrase_);
  if (key.is_protected()) {
    passphrase_.keep_salt_of(parse_json_object(key.header_text()).at("protection"));
  }
  OutputFile file(path_, {.secret = true, .replace = true});
  FileWriter out(file, {header_.kind, header_.setup, marked(key.header().details, *newest)},
                 key.is_protected() ? &passphrase_ : nullptr, name_);
  while (auto chunk = key.next_fields()) {
    out.chunk(chunk->rest());
  }
  out.finish();
  file.commit();
  mark_ = newest;
}

Json with_blank_mark(Json details) {
  return marked(std::move(details), {});
}

Json with_mark_of(const FileReader& key, Json details) {
  return marked(std::move(details), mark_of(key).value_or(store::Mark{}));
}

}  // namespace fetool::functions
