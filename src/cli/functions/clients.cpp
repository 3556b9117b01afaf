#include "cli/functions/clients.hpp"

#include <algorithm>

#include "cli/functions/function_commands.hpp"
#include "core/base/text.hpp"
#include "core/functions/labels.hpp"

namespace fetool {
namespace {

constexpr std::size_t longest_label = 1024;

}  // namespace

std::string name_clients(std::span<const std::size_t> clients) {
  constexpr std::size_t most_named = 20;
  const std::size_t count = clients.size();
  std::vector<std::string> numbers;
  for (const std::size_t client : clients.first(std::min(count, most_named))) {
    numbers.push_back(std::to_string(client + 1));
  }
  return (count == 1 ? "client " : "clients ") + join(numbers, ", ") +
         (count > most_named ? fmt::format(" and {} more", count - most_named) : "");
}

std::string client_file_name(std::size_t client, std::string_view extension) {
  return fmt::format("client-{}.{}", client + 1, extension);
}

Json client_details(std::size_t client) {
  return {{"client", client + 1}};
}

std::size_t client_of(const FileReader& file, std::size_t clients) {
  return at_place(file.name(), [&] {
    const auto most = static_cast<std::int64_t>(clients);
    return static_cast<std::size_t>(integer_field(file.header().details, "client", 1, most) - 1);
  });
}

std::string label_of(const Options& options) {
  std::string text = *options.require(label_option.name).text(label_option.name);
  if (text.empty() || text.size() > longest_label || !is_printable(text)) {
    throw usage_error("--label must be printable UTF-8 text of 1 to {} bytes", longest_label);
  }
  return text;
}

std::string label_of(const FileReader& file) {
  return at_place(file.name(), [&] { return text_field(file.header().details, "label"); });
}

void require_label_of(const FileReader& key, const FileReader& ciphertext) {
  if (label_of(key) != label_of(ciphertext)) {
    throw bad_input("{}: is for the label {}, but {} has {}", key.name(), in_quotes(label_of(key)),
                    ciphertext.name(), in_quotes(label_of(ciphertext)))
        .with_hint("each label needs its own key");
  }
}

Error second_vector(std::string_view place, std::string_view label) {
  return refusal("{}: has a second vector for the label {}", place, in_quotes(label))
      .with_hint("two under one label would reveal their difference; give each its own label");
}

Command labelled_encrypt_command(void (*run)(Call&)) {
  Command command = encrypt_command(client_key_kind.name, run, {label_option});
  command.check_first = [](Call& call) {
    const std::string round = label_of(call.options);
    functions::StatefulKey key(call.key(), call.passphrase);
    require_open_label(key, round);
  };
  return command;
}

void encrypt_under_label(Call& call, const IntegerTask& task, std::size_t client,
                         const EncryptVector& encrypt) {
  const std::string round = label_of(call.options);
  Json details = client_details(client);
  details["label"] = round;
  FileWriter out = call.start_output(std::move(details));
  SecretBuffer<std::int64_t> x;
  values_for(call, task, out)([&](functions::Units row, const input::VectorReader& reader) {
    if (!x.empty()) {
      throw second_vector(reader.place(), round);
    }
    x.assign(row.begin(), row.end());
  });
  ByteWriter chunk;
  encrypt(round, x, chunk);
  out.chunk(chunk.view());
  out.finish();
  deliver_under_label(call, bytes_of(x));
}

void deliver_under_label(Call& call, ByteView vector) {
  functions::StatefulKey key(call.key(), call.passphrase);
  const bool is_first = !key.state().knows_labels();
  spend_label(key, label_of(call.options), vector, [&] {
    try {
      call.commit_output();
    } catch (const Error& error) {
      throw error.with_hint("the same vector can still be encrypted under this label");
    }
  });
  if (is_first) {
    call.console.note(
        fmt::format("{}: starts this key's list of used labels; keep it beside the key, and use no "
                    "other copy of the key",
                    key.state().path()));
  }
}

std::vector<FileReader*> one_from_each_client(std::span<FileReader* const> files,
                                              std::size_t clients, std::string_view noun,
                                              const std::vector<bool>& excused) {
  std::vector<FileReader*> ordered(clients);
  for (FileReader* file : files) {
    const std::size_t client = client_of(*file, clients);
    if (ordered[client] != nullptr) {
      throw bad_input("{}: is a second {} from client {}, after {}", file->name(), noun, client + 1,
                      ordered[client]->name());
    }
    ordered[client] = file;
  }
  std::vector<std::size_t> missing;
  for (std::size_t client = 0; client < clients; ++client) {
    if (ordered[client] == nullptr && (excused.empty() || !excused[client])) {
      missing.push_back(client);
    }
  }
  if (!missing.empty()) {
    throw bad_input("missing the {} of {}", noun, name_clients(missing))
        .with_hint(fmt::format("it takes one from each of the {}{}", count_of(clients, "client"),
                               excused.empty() ? "" : ", but for any whose weights are all zero"));
  }
  return ordered;
}

Round gather_round(Call& call, const functions::Shape& shape, functions::Units weights) {
  std::vector<bool> unweighted(shape.clients, true);
  for (std::size_t at = 0; at < weights.size(); ++at) {
    if (weights[at] != 0) {
      unweighted[at / shape.length % shape.clients] = false;
    }
  }
  std::vector<FileReader*> files;
  for (Input& input : call.inputs) {
    const FileReader& file = *files.emplace_back(&input.file("ciphertext", call.setup()));
    if (label_of(file) != label_of(*files.front())) {
      throw bad_input("{}: has the label {}, but {} has {}", file.name(), in_quotes(label_of(file)),
                      files.front()->name(), in_quotes(label_of(*files.front())))
          .with_hint("only ciphertexts of one label can be decrypted together");
    }
  }
  return {label_of(*files.front()),
          one_from_each_client(files, shape.clients, "ciphertext", unweighted)};
}

void read_round(const Round& round, functions::ColumnCheck& columns,
                const std::function<void(std::size_t, ByteReader&)>& read) {
  for (std::size_t client = 0; client < round.ciphertexts.size(); ++client) {
    if (round.ciphertexts[client] == nullptr) {
      continue;
    }
    functions::RowChunks chunks = columns.ciphertexts_in(*round.ciphertexts[client], client);
    ByteReader in = *chunks.next();
    read(client, in);
    in.expect_end();
    chunks.finish();
  }
  columns.check_round();
}

}  // namespace fetool
