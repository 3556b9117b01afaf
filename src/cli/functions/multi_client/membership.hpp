#pragma once

#include "cli/functions/pairing/settings.hpp"
#include "core/format/setup_folder.hpp"
#include "core/schemes/multi_client/multi_client.hpp"

// How clients get their keys. `setup` makes them all, or with --client makes one pending key and a
// public file. `join` turns a pending key and the others' public files into a client key. Its setup
// id is then a hash of the parameters and of every public key, and so the same for each client.
namespace fetool::multi_client {

constexpr pairing::Traits traits{
    .name = "multi-client", .most_length = 1 << 16, .degree = 1, .has_clients = true};

constexpr OptionSpec client_option{"client", "I", "make only client I's key, for `fetool join`"};

pairing::Settings settings_from_json(const Json& params);
Json choose_params(const Options& options);
Description describe(const Setup& setup);
void create(SetupFolder& folder);
void join_group(Call& call);

Client read_client_key(FileReader& file, const pairing::Settings& settings);

}  // namespace fetool::multi_client
