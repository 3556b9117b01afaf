#include "core/functions/labels.hpp"

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/format/sodium.hpp"

namespace fetool::functions {
namespace {

Error used_label(const store::KeyState& state, const std::string& label) {
  return refusal("{}: this key has already encrypted under the label {}", state.path(),
                 in_quotes(label))
      .with_hint("two vectors under one label would reveal their difference; use a new label");
}

// Keyed, or the state would confirm a guess of the vector.
std::string fingerprint(StatefulKey& key, const std::string& label, ByteView x) {
  return to_hex(digest_of({key.derived_secret("fetool-unsent-v1"), bytes_of(label), x}));
}

void add_if_new(store::KeyState& state, const std::string& label, const std::string& vector) {
  store::Transaction binding = state.lock();
  if (!state.has_label(label)) {
    state.add_label(label, vector);
    state.add_mark();
  }
  binding.commit();
}

// Keys of release 0.2.0 have labels and no mark. A refusal must mark such a key too, or it would be
// got round by deleting the state that it names.
void mark_if_writable(StatefulKey& key) {
  try {
    store::Transaction adding = key.state().lock();
    key.state().add_mark();
    adding.commit();
    const store::Transaction rewriting = key.state().lock();
    key.take_newest_mark();
  } catch (const Error& error) {
    if (error.failure() != Failure::system) {
      throw;
    }
  }
}

}  // namespace

void require_open_label(StatefulKey& key, const std::string& label) {
  const store::KeyState& state = key.state();
  if (!state.has_label(label) || state.unsent_vector(label)) {
    return;
  }
  if (!key.is_marked()) {
    mark_if_writable(key);
  }
  throw used_label(state, label);
}

bool bind_label(StatefulKey& key, const std::string& label, ByteView x) {
  const std::string bound = fingerprint(key, label, x);
  add_if_new(key.state(), label, bound);
  const store::Transaction rewriting = key.state().lock();
  key.take_newest_mark();
  return key.state().unsent_vector(label) == bound;
}

void spend_label(StatefulKey& key, const std::string& label, ByteView x,
                 const std::function<void()>& deliver) {
  const std::string vector = fingerprint(key, label, x);
  store::KeyState& state = key.state();
  add_if_new(state, label, vector);

  // Of several commands with one vector, this lock lets only the first deliver.
  store::Transaction delivering = state.lock();
  const auto unsent = state.unsent_vector(label);
  if (unsent != vector) {
    throw unsent ? used_label(state, label)
                       .with_hint(
                           "that ciphertext may not have been written, and only its vector "
                           "can be encrypted under this label again")
                 : used_label(state, label);
  }
  key.take_newest_mark();
  deliver();
  try {
    state.forget_unsent_vector(label);
    delivering.commit();
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch)
    // The ciphertext is out, so the command has done its work. The label stays bound to `x`.
  }
}

}  // namespace fetool::functions
