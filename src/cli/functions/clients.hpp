#pragma once

#include <string>
#include <vector>

#include "cli/functions/function_rows.hpp"

// What the workflows with several clients share. Each client encrypts one vector under each label.
// Clients are numbered from 0 here, and from 1 in files and messages.
namespace fetool {

constexpr std::int64_t most_clients = 1000;

constexpr OptionSpec clients_option{"clients", "N", "how many clients encrypt"};
constexpr OptionSpec label_option{"label", "TEXT",
                                  "names a round, in which each client encrypts one vector"};

// "client-1.key", for client 0 and the extension "key".
std::string client_file_name(std::size_t client, std::string_view extension = "key");
// "client 2", "clients 2, 5"
std::string name_clients(std::span<const std::size_t> clients);
// The details of a header that say whose file it is.
Json client_details(std::size_t client);
std::size_t client_of(const FileReader& file, std::size_t clients);

// The value of --label, which is required.
std::string label_of(const Options& options);
std::string label_of(const FileReader& file);
// Bad input unless the two have one label.
void require_label_of(const FileReader& key, const FileReader& ciphertext);
Error second_vector(std::string_view place, std::string_view label);

// The command for a client's `encrypt`, whose `run` calls one of the next two.
Command labelled_encrypt_command(void (*run)(Call&));

// Reads the call's one vector, and writes the chunk that `encrypt` makes of it, under --label. The
// label is bound to it before the output appears. A used label, or a second vector, is refused.
using EncryptVector = std::function<void(const std::string& label, std::span<const std::int64_t> x,
                                         ByteWriter& chunk)>;
void encrypt_under_label(Call& call, const IntegerTask& task, std::size_t client,
                         const EncryptVector& encrypt);
// Its last step, for an output that is finished. `vector` stands for what was encrypted.
void deliver_under_label(Call& call, ByteView vector);

// The files in their clients' order. Bad input, naming the clients, unless each has exactly one.
// One that is `excused` may have none, which leaves a null. `noun` says what the files are.
std::vector<FileReader*> one_from_each_client(std::span<FileReader* const> files,
                                              std::size_t clients, std::string_view noun,
                                              const std::vector<bool>& excused = {});

// The call's inputs: one ciphertext from each client, in their order, all under one label. A client
// may be absent, and is then null, if every row of `weights` is zero on its entries.
struct Round {
  std::string label;
  std::vector<FileReader*> ciphertexts;
};
Round gather_round(Call& call, const functions::Shape& shape, functions::Units weights);

// Calls `read` with each client that is there and its one ciphertext, and checks their columns.
void read_round(const Round& round, functions::ColumnCheck& columns,
                const std::function<void(std::size_t, ByteReader&)>& read);

}  // namespace fetool
