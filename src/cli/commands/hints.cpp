#include "cli/commands/hints.hpp"

#include <fmt/args.h>

#include "core/base/remedy.hpp"

namespace fetool {
namespace {

// {0} is the first detail.
const char* words_for(Remedy remedy) {
  switch (remedy) {
    case Remedy::none:
      break;
    case Remedy::finish_passphrase_change:
      return "a change of passphrase was interrupted here; run the same `fetool passphrase` "
             "again to finish it";
    case Remedy::overwrite:
      return "--force overwrites it";
    case Remedy::choose_isa:
      return "--isa auto picks the fastest that it can";
    case Remedy::list_people:
      return "`fetool gallery list` shows who is";
    case Remedy::replace_person:
      return "--replace enrols them anew, and --add gives them another sample";
    case Remedy::spell_id_alike:
      return "spell one person's id in one way; `fetool gallery list` shows those stored";
    case Remedy::unlock_person:
      return "an operator can run `fetool gallery unlock`";
    case Remedy::shrink_task:
      return "use smaller bounds or a coarser --precision";
    case Remedy::raise_max_norm:
      return "setup fixes the maximum with --max-norm";
    case Remedy::set_up_with_dither:
      return "binary, sparse and integer embeddings need a new setup, without --scale; enrol "
             "everyone in that";
    case Remedy::match_copies_by_distance:
      return "lower it; to find exact copies, use --metric euclidean";
    case Remedy::narrow_cosines:
      return "lower --scale or --threshold";
    case Remedy::narrow_distances:
      return "lower --max-norm, to 30 times the threshold at most, or --scale";
    case Remedy::raise_scale:
      return "leave --scale out, or give more than {0}";
    case Remedy::ease_power_pooling:
      return "use --pooling exact, a higher threshold or less capacity";
    case Remedy::lower_threshold:
      return "use a lower threshold";
    case Remedy::name_encoding:
      return "name its file's encoding, as in --encoding windows-1252";
    case Remedy::name_one_party:
      return "with the parties apart, give -k one party's folder";
    case Remedy::name_party_folder:
      return "give -k the party's folder";
    case Remedy::introduce_device:
      return "`fetool device add --identity` introduces it";
    case Remedy::allow_enrolment:
      return "`fetool device set {0} --may-enroll` at the server allows it";
    case Remedy::raise_quota:
      return "`fetool device set {0} --quota N` at the server changes it";
    case Remedy::raise_id_quota:
      return "at the server, `fetool gallery unlock` starts a new hour, and `fetool policy "
             "--id-quota N` changes the quota";
    case Remedy::name_probe:
      return "where probes overlap, --probe FILE names the one that is awaited";
    case Remedy::claim_id_earlier:
      return "give --id to `fetool encrypt` too";
    case Remedy::give_key_update:
      return "give {0} the server's key-update.msg with `fetool gallery rekey`, and encrypt again";
    case Remedy::catch_up_with_rekeying:
      return "it has missed a re-keying: give it the server's key-update.msg, or run `fetool "
             "gallery rekey` again; a backup of a key holder from before a re-keying is useless";
    case Remedy::restart_rekeying:
      return "start again, with `fetool gallery rekey` at the {0}";
    case Remedy::refill_pool:
      return "refill the pool with `fetool keygen -k DEALER --searches {0} --gallery-size {1} "
             "--first-key {2} -o pool.msg`, then `fetool keygen -k PARTY pool.msg` at both holders "
             "and the server";
    case Remedy::name_epochs:
      return "deal a new pool with `fetool keygen -k DEALER --searches {0} --gallery-size {1} "
             "--epoch {2} -o pool.msg`, and give it to both holders and the server";
    case Remedy::raise_budget:
      return "`fetool budget -k DEALER --searches N` raises it";
    case Remedy::evaluate_at_server:
      return "`fetool evaluate` at the server compares it with that one person";
    case Remedy::give_shard_count:
      return "--shards is required for the first split";
    case Remedy::split_gallery:
      return "`fetool gallery split --shards N` does that";
    case Remedy::split_again:
      return "run `fetool gallery split` again, and copy the shards to their hosts";
    case Remedy::copy_shards:
      return "copy the shards of the last `fetool gallery split` to their hosts";
    case Remedy::protect_shards:
      return "give --protect, --new-passphrase-file FILE or --no-passphrase";
    case Remedy::add_route:
      return "`fetool route add -k PARTY {0} ...` gives it one";
    case Remedy::check_route:
      return "`fetool status` tries each route";
    case Remedy::try_again:
      return "try again";
    case Remedy::remove_at_server:
      return "run `fetool gallery remove` at the server first, or bring it the enrolment as a file";
    case Remedy::add_at_both_ends:
      return "--add belongs on both the device's step and the server's, with the person's own "
             "--token";
    case Remedy::bring_into_step:
      return "repeat the change where it was missed, or let `fetool gallery repair` rebuild one "
             "server from the other two";
    case Remedy::finish_rekeying:
      return "run `fetool gallery rekey` again, or give {0} the key-update.msg of server-a; a "
             "server that was restored needs `fetool gallery repair`";
    case Remedy::rekey_after_repair:
      return "`fetool gallery rekey` gives all three servers new ones";
    case Remedy::set_everywhere:
      return "run the same `fetool gallery set` at each server";
  }
  return "";
}

std::string hint_for(const Error& error) {
  if (!error.hint().empty()) {
    return error.hint();
  }
  fmt::dynamic_format_arg_store<fmt::format_context> details;
  for (const std::string& detail : error.remedy_details()) {
    details.push_back(detail);
  }
  // Another party's error may have come with too few.
  for (int spare = 0; spare < 4; ++spare) {
    details.push_back("...");
  }
  return fmt::vformat(words_for(error.remedy()), details);
}

}  // namespace

std::string explain(const Error& error) {
  const std::string hint = hint_for(error);
  return error.what() + (hint.empty() ? "" : "; " + hint);
}

}  // namespace fetool
