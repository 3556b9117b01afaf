#include "core/workflows/grote/workflow.hpp"

#include "core/input/vector_reader.hpp"
#include "core/store/slot_counter.hpp"
#include "core/workflows/common/lookalike_guard.hpp"
#include "core/workflows/grote/gallery.hpp"
#include "core/workflows/grote/keys.hpp"
#include "core/workflows/grote/settings.hpp"
#include "core/workflows/grote/steps.hpp"
#include "core/workflows/parties/device_steps.hpp"
#include "core/workflows/parties/enrolment_ids.hpp"
#include "core/workflows/parties/split.hpp"
#include "core/workflows/parties/stamps.hpp"

namespace fetool::grote {
namespace {

void create(SetupFolder& folder) {
  const Scheme scheme(parameters_from_json(folder.setup().params));
  const NewKeys keys(scheme, 1);
  const auto write_keys = [&](std::string_view role, ChunkWriter& out) {
    if (role != "server") {
      write_stored_key(out, role == "provider" ? keys.for_provider : keys.for_gate);
    }
  };
  const auto write_rows = [&](std::string_view role, const store::Database& database) {
    if (role == "server") {
      Gallery::create(database, keys.name);
    } else if (role == "provider") {
      store::SlotCounter::create(database);
    }
  };
  create_parties(folder, {write_keys, write_rows});
  folder.write("server/" + search_keys_file(keys.name), search_keys_kind, {{"key", keys.name}},
               [&](FileWriter& out) { write_search_keys(out, scheme, keys.search); });
}

Json inspect_state(const FileReader& file) {
  const auto database = party_of(file.header()) == "server" ? store_beside(file) : std::nullopt;
  return database ? Gallery::facts(*database) : Json::object();
}

std::vector<FileKind> kinds() {
  return with_party_kinds(
      {{"enrolment", FileKind::message, false, "anyone; only the provider can decrypt it"},
       {"probe", FileKind::message, false, "anyone; it is encrypted, and sealed to the server"},
       {"job", FileKind::message, false, "anyone; it is encrypted, and sealed to the shards"},
       {"search-plan", FileKind::message, false, "anyone; only the provider can open its keys"},
       {"indicators", FileKind::message, false, "anyone; only the provider can open it"},
       {"old-gallery", FileKind::message, false, "anyone; it is encrypted and padded"},
       {"new-gallery", FileKind::message, false, "anyone; it is encrypted and padded"},
       {"new-public-key", FileKind::message, false, "anyone"},
       {"key-update", FileKind::message, false, "anyone"},
       {search_keys_kind, FileKind::setup_key, false, "anyone; the server needs it"},
       {store::gallery_block_kind, FileKind::issued_key, false, "the server and its shards"}});
}

std::vector<Step> steps() {
  const OptionSpecs probing = OptionSpecs{id_option} + input::reading_options();
  const OptionSpecs enrolling = OptionSpecs{ids_option, lookalikes_option} + probing;
  return {
      {everyone, "enroll", user_data, nothing, OptionSpecs{replace_option} + enrolling,
       enroll_here},
      {everyone, "match", user_data, results, probing + OptionSpecs{lookalikes_option}, match_here},
      {everyone, "gallery rekey", nothing, nothing, {}, rekey_here},
      {"provider", "enroll", user_data, "enrolment", enrolling, provider_enroll},
      {"provider",
       "match",
       "indicators",
       results,
       {id_option, probe_option, lifetime_option, lookalikes_option},
       provider_match},
      {"provider", "gallery rekey", "old-gallery", "new-gallery", {}, provider_rekey},
      {"provider", "gallery rekey", "key-update", nothing, {}, take_key_update},
      {"gate", "encrypt", user_data, "probe", probing, gate_encrypt},
      {"gate", "gallery rekey", "key-update", nothing, {}, take_key_update},
      {"server", "enroll", "enrolment", nothing, {replace_option}, server_enroll},
      {"server", "evaluate", "probe", "indicators", {id_option, lifetime_option}, server_evaluate},
      {"server", "gallery split", nothing, new_folder, split_options(), server_split},
      {"server", "scatter", "probe", "job", {lifetime_option}, server_scatter},
      {shard_role, "evaluate", "job", "indicators", {lifetime_option}, shard_evaluate},
      {shard_role, "gallery check", nothing, results, {}, check_shard},
      {"server", "gallery list", nothing, results, {}, list_gallery},
      {"server", "gallery remove", operands, nothing, {}, remove_from_gallery},
      {"server", "gallery check", nothing, results, {}, check_gallery},
      {"server", "gallery rekey", nothing, "old-gallery", {}, server_start_rekey},
      {"server", "gallery rekey", "new-gallery", "key-update", {}, server_finish_rekey}};
}

}  // namespace

Workflow workflow() {
  const auto listed = [](const char* length, const char* pooling) {
    return Options{{"length", length}, {"threshold", "0.6"}, {"pooling", pooling}};
  };
  Workflow search{
      .name = "grote",
      .summary = "1:N face identification on a single server, which compares under encryption",
      .example = "--length 128 --threshold 0.6",
      .setup_options = setup_options(),
      .plan = chosen_params,
      .describe = describe,
      .create = create,
      .listed = {listed("128", "exact"), listed("512", "exact"), listed("128", "power")},
      .roles = {{"provider"}, {"gate", Role::device_with_keys}, {"server"}},
      .kinds = kinds(),
      .steps = steps(),
      .bench = bench,
      .inspect_state = inspect_state};
  add_device_steps(search);
  return search;
}

}  // namespace fetool::grote
