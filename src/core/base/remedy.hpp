#pragma once

#include "core/base/error.hpp"

namespace fetool {

// The core knows no command or option. It says what would mend an error, and cli/commands/hints
// puts that in words. A comment lists the details that go with a remedy. Routes carry their
// numbers, so a new one goes last.
enum class Remedy : std::uint8_t {
  none,
  finish_passphrase_change,
  overwrite,
  choose_isa,
  list_people,
  replace_person,
  spell_id_alike,
  unlock_person,
  shrink_task,
  raise_max_norm,
  set_up_with_dither,
  match_copies_by_distance,
  narrow_cosines,
  narrow_distances,
  raise_scale,  // The least.
  ease_power_pooling,
  lower_threshold,
  name_encoding,
  name_one_party,
  name_party_folder,
  introduce_device,
  allow_enrolment,  // The device.
  raise_quota,      // The device.
  raise_id_quota,
  name_probe,
  claim_id_earlier,
  give_key_update,  // The sender.
  catch_up_with_rekeying,
  restart_rekeying,  // The role that starts one.
  refill_pool,       // The searches, the templates and the first key.
  name_epochs,       // The searches, the templates and the epochs.
  raise_budget,
  evaluate_at_server,
  give_shard_count,
  split_gallery,
  split_again,
  copy_shards,
  protect_shards,
  add_route,  // The peer.
  check_route,
  try_again,
  remove_at_server,
  add_at_both_ends,
  bring_into_step,
  finish_rekeying,  // The server.
  rekey_after_repair,
  set_everywhere,
};

}  // namespace fetool
