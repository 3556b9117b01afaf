#include "cli/functions/clients.hpp"

#include <algorithm>

#include "cli/functions/function_commands.hpp"
#include "core/base/text.hpp"
#include "core/functions/labels.hpp"

namespace fetool {
namespace {

constexpr std::size_t longest_label = 1024;

// "client 2", "clients 2, 5"
std::string name_clients(std::vector<std::string> numbers) {
  constexpr std::size_t most_named = 20;
  const std::size_t count = numbers.size();
  numbers.resize(std::min(count, most_named));
  return (count == 1 ? "client " : "clients ") + join(numbers, ", ") +
         (count > most_named ? fmt::format(" and {} more", count - most_named) : "");
}

}  // namespace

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
      throw refusal("{}: has a second vector for the label {}", reader.place(), in_quotes(round))
          .with_hint("two under one label would reveal their difference; give each its own label");
    }
    x.assign(row.begin(), row.end());
  });
  ByteWriter chunk;
  encrypt(round, x, chunk);
  out.chunk(chunk.view());
  out.finish();

  functions::StatefulKey key(call.key(), call.passphrase);
  const bool is_first = !key.state().knows_labels();
  spend_label(key, round, x, [&] {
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
                                              std::size_t clients, std::string_view noun) {
  std::vector<FileReader*> ordered(clients);
  for (FileReader* file : files) {
    const std::size_t client = client_of(*file, clients);
    if (ordered[client] != nullptr) {
      throw bad_input("{}: is a second {} from client {}, after {}", file->name(), noun, client + 1,
                      ordered[client]->name());
    }
    ordered[client] = file;
  }
  std::vector<std::string> missing;
  for (std::size_t client = 0; client < clients; ++client) {
    if (ordered[client] == nullptr) {
      missing.push_back(std::to_string(client + 1));
    }
  }
  if (!missing.empty()) {
    throw bad_input("missing the {} of {}", noun, name_clients(missing))
        .with_hint(fmt::format("it takes one from each of the {}", count_of(clients, "client")));
  }
  return ordered;
}

Round gather_round(Call& call, std::size_t clients) {
  std::vector<FileReader*> files;
  for (Input& input : call.inputs) {
    const FileReader& file = *files.emplace_back(&input.file("ciphertext", call.setup()));
    if (label_of(file) != label_of(*files.front())) {
      throw bad_input("{}: has the label {}, but {} has {}", file.name(), in_quotes(label_of(file)),
                      files.front()->name(), in_quotes(label_of(*files.front())))
          .with_hint("only ciphertexts of one label can be decrypted together");
    }
  }
  return {label_of(*files.front()), one_from_each_client(files, clients, "ciphertext")};
}

void read_round(const Round& round, functions::ColumnCheck& columns,
                const std::function<void(ByteReader&)>& read) {
  for (std::size_t client = 0; client < round.ciphertexts.size(); ++client) {
    functions::RowChunks chunks = columns.ciphertexts_in(*round.ciphertexts[client], client);
    ByteReader in = *chunks.next();
    read(in);
    in.expect_end();
    chunks.finish();
  }
  columns.check_round();
}

}  // namespace fetool
