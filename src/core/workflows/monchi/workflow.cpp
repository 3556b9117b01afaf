#include "core/workflows/monchi/workflow.hpp"

#include "core/input/vector_reader.hpp"
#include "core/random/system.hpp"
#include "core/store/dealer.hpp"
#include "core/store/one_time_keys.hpp"
#include "core/workflows/common/lookalike_guard.hpp"
#include "core/workflows/monchi/gallery.hpp"
#include "core/workflows/monchi/keyring.hpp"
#include "core/workflows/monchi/steps.hpp"
#include "core/workflows/parties/device_steps.hpp"
#include "core/workflows/parties/enrolment_ids.hpp"
#include "core/workflows/parties/split.hpp"
#include "core/workflows/parties/stamps.hpp"

namespace fetool::monchi {
namespace {

bool is_holder(std::string_view role) {
  return role == holder_roles[0] || role == holder_roles[1];
}

// The dealer's work. It keeps nothing of the keys.
void create(SetupFolder& folder) {
  const Scheme scheme(settings_from_json(folder.setup().params));
  const bgv::Keys keys = bgv::generate_keys(scheme.context, random::fresh_seed());
  const std::string name = fresh_key_name(1);
  const auto write_keys = [&](std::string_view role, ChunkWriter& out) {
    if (is_holder(role)) {
      write_stored_key(out, to_stored(scheme, name, keys.shares[role == holder_roles[0] ? 0 : 1]));
    } else if (is_device_role(folder.workflow(), role)) {
      write_stored_key(out, to_stored(scheme, name, keys.public_key));
    }
  };
  const auto write_rows = [&](std::string_view role, const store::Database& database) {
    if (is_holder(role)) {
      store::OneTimeKeys::create(database);
    } else if (role == "server") {
      Gallery::create(database, name);
    } else if (role == "dealer") {
      store::Dealer::create(database);
    }
  };
  create_parties(folder, {write_keys, write_rows});
}

Json inspect_state(const FileReader& file) {
  const std::string role = party_of(file.header());
  const bool has_facts = is_holder(role) || role == "server" || role == "dealer";
  const auto found = has_facts ? store_beside(file) : std::nullopt;
  if (!found) {
    return Json::object();
  }
  const store::Database& database = *found;
  if (is_holder(role)) {
    return {{"one_time_keys_left", store::OneTimeKeys::keys_left(database)},
            {"next_key", store::OneTimeKeys::next_key(database)}};
  }
  if (role == "dealer") {
    return {{"next_key", store::Dealer(database).next_key()}};
  }
  Json facts = Gallery::facts(database);
  facts.update(stock_facts(database));
  return facts;
}

std::vector<FileKind> kinds() {
  const auto message = [](std::string_view name, std::string_view holder) {
    return FileKind{name, FileKind::message, false, holder};
  };
  constexpr std::string_view encrypted = "anyone; only both holders together can decrypt it";
  constexpr std::string_view for_holders = "anyone; each holder can open only its own part";
  constexpr std::string_view for_gate = "anyone; only the gate can open it";
  return with_party_kinds(
      {message("enrolment", encrypted),
       message("probe", encrypted),
       message("job", encrypted),
       message("search-plan", "anyone; only the gate can open its keys"),
       message("scores", encrypted),
       message("roster", for_gate),
       message("masked-share", "anyone; its numbers are uniform"),
       message("decision-share", for_gate),
       message("pool", for_holders),
       message("new-keys", for_holders),
       message("new-public-key", "anyone"),
       message("old-gallery", encrypted),
       message("gallery-share", encrypted),
       message("key-update", "anyone"),
       {store::gallery_block_kind, FileKind::issued_key, false, "the server and its shards"},
       {store::pool_piece_kind, FileKind::issued_key, false, "the holder"}});
}

std::vector<Step> steps() {
  const OptionSpecs probing = OptionSpecs{id_option} + input::reading_options();
  const OptionSpecs enrolling = OptionSpecs{ids_option, lookalikes_option} + probing;
  const OptionSpecs dealing{
      {"searches", "N", "make one-time keys for this many probes"},
      {"gallery-size", "N",
       "templates for each (default: the capacity, or a larger gallery in -k)"},
      {"first-key", "N", "number the keys from here (default: after the last pool)"}};
  std::vector<Step> all{
      {everyone, "enroll", user_data, nothing, OptionSpecs{replace_option} + enrolling,
       enroll_here},
      {everyone, "match", user_data, results, probing + OptionSpecs{lookalikes_option}, match_here},
      {everyone, "keygen", nothing, "pool", dealing, dealer_keygen},
      {everyone, "keygen", "pool", nothing, {}, take_pool},
      {everyone, "gallery rekey", nothing, nothing, {}, rekey_here},
      {"dealer", "keygen", nothing, "pool", dealing, dealer_keygen},
      {"dealer", "gallery rekey", nothing, "new-keys", {}, dealer_rekey},
      {"enroller", "enroll", user_data, "enrolment", enrolling, enroller_enroll},
      {"enroller", "gallery rekey", "key-update", nothing, {}, take_key_update},
      {"gate", "encrypt", user_data, "probe", probing, gate_encrypt},
      {"gate",
       "match",
       "decision-share",
       results,
       {id_option, probe_option, lifetime_option, lookalikes_option},
       gate_match},
      {"gate", "gallery rekey", "key-update", nothing, {}, take_key_update},
      {"server", "enroll", "enrolment", nothing, {replace_option}, server_enroll},
      {"server", "keygen", "pool", nothing, {}, take_pool},
      {"server", "evaluate", "probe", "scores", {id_option, lifetime_option}, server_evaluate},
      {"server", "gallery split", nothing, new_folder, split_options(), server_split},
      {"server", "scatter", "probe", "job", {lifetime_option}, server_scatter},
      {shard_role, "evaluate", "job", "scores", {}, shard_evaluate},
      {shard_role, "gallery check", nothing, results, {}, check_shard},
      {"server", "gallery list", nothing, results, {}, list_gallery},
      {"server", "gallery remove", operands, nothing, {}, remove_from_gallery},
      {"server", "gallery check", nothing, results, {}, check_gallery},
      {"server", "gallery rekey", "new-keys", "old-gallery", {}, server_start_rekey},
      {"server", "gallery rekey", "gallery-share", "key-update", {}, server_finish_rekey}};
  for (const std::string_view holder : holder_roles) {
    all.insert(all.end(),
               {{holder, "keygen", "pool", nothing, {}, take_pool},
                {holder, "share", "scores", "masked-share", {}, holder_mask},
                {holder, "share", "masked-share", "decision-share", {}, holder_compare},
                {holder, "gallery rekey", "old-gallery", "gallery-share", {}, holder_rekey},
                {holder, "gallery rekey", "key-update", nothing, {}, take_key_update}});
  }
  return all;
}

}  // namespace

Workflow workflow() {
  const auto listed = [](const char* capacity, const char* preset) {
    return Options{
        {"length", "512"}, {"threshold", "0.6"}, {"capacity", capacity}, {"params", preset}};
  };
  Workflow search{
      .name = "monchi",
      .summary = "1:N face identification that reveals only the decision, with two key holders",
      .example = "--length 512 --threshold 0.6",
      .setup_options = setup_options(),
      .plan = plan,
      .describe = describe,
      .create = create,
      .listed = {listed("1000", "standard"), listed("1000000", "standard"), listed("1000", "high")},
      .roles = {{"dealer"},
                {"enroller", Role::device_with_keys},
                {"gate", Role::device_with_keys},
                {"server"},
                {holder_roles[0]},
                {holder_roles[1]}},
      .kinds = kinds(),
      .steps = steps(),
      .bench = bench,
      .inspect_state = inspect_state};
  add_device_steps(search);
  return search;
}

}  // namespace fetool::monchi
