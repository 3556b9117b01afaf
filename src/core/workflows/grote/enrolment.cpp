// The server cannot move a template to another slot, so the provider chooses the slots, going round
// a block in turn. The server chooses the block. Whatever order messages come in, and whichever
// are lost, that is at worst a waste of slots.
#include "core/base/progress.hpp"
#include "core/base/text.hpp"
#include "core/random/system.hpp"
#include "core/store/slot_counter.hpp"
#include "core/store/spool.hpp"
#include "core/workflows/common/lookalike_guard.hpp"
#include "core/workflows/grote/embeddings.hpp"
#include "core/workflows/grote/gallery.hpp"
#include "core/workflows/grote/keys.hpp"
#include "core/workflows/grote/settings.hpp"
#include "core/workflows/grote/steps.hpp"
#include "core/workflows/parties/enrolment_ids.hpp"
#include "core/workflows/parties/shard.hpp"

namespace fetool::grote {
namespace {

// Templates in consecutive slots of one block.
struct Run {
  std::size_t first;
  std::size_t count;
  std::vector<ckks::Sample> diagonals;
};

// Calls `take` with each template of the call's inputs, and returns their ids.
std::vector<std::string> read_templates(Call& call, const Scheme& scheme,
                                        const std::function<void(std::span<const double>)>& take) {
  const bool ids_given = call.options.has(id_option.name) || call.options.has(ids_option.name);
  std::vector<std::optional<std::string>> own_ids;
  embedding::Batch batch({embedding::Metric::cosine, scheme.parameters.threshold});
  Progress progress("enrolling", 0);
  const auto take_row = [&](auto values, const auto& reader) {
    own_ids.push_back(ids_given ? std::nullopt : reader.id());
    take(values);
    progress.advance();
  };
  read_embeddings(call, scheme.parameters.length, take_row, &batch);
  std::vector<std::string> ids = enrolment_ids(call, own_ids);
  refuse_lookalikes(call.options, batch);
  return ids;
}

// The provider's step. Slots stay free for the next enrolment unless it is committed.
class Enroller {
 public:
  using Take = std::function<void(const Run&)>;

  Enroller(const Scheme& scheme, Party& provider, ckks::SecretKey key, Take take)
      : scheme_(scheme),
        database_(provider.database()),
        key_(std::move(key)),
        take_(std::move(take)) {}

  // One template, or up to a block's. Whole blocks are handed on at once.
  void add(std::span<const double> templates) {
    pending_.insert(pending_.end(), templates.begin(), templates.end());
    if (pending() >= scheme_.layout.block_size) {
      encrypt_run(0);
    }
  }

  // The templates that are left go on from where the last enrolment stopped.
  void finish() {
    for (std::size_t first = slots_.emplace(database_).take(pending(), scheme_.layout.block_size);
         !pending_.empty(); first = 0) {
      encrypt_run(first);
    }
  }

  void commit() { slots_->commit(); }

 private:
  std::size_t pending() const { return pending_.size() / scheme_.parameters.length; }

  void encrypt_run(std::size_t first) {
    const std::size_t count = std::min(pending(), scheme_.layout.block_size - first);
    const auto templates = std::span(pending_).first(count * scheme_.parameters.length);
    take_({first, count, encrypt_templates(scheme_, key_, first, templates, random::fresh_seed())});
    pending_.erase(pending_.begin(), pending_.begin() + std::ssize(templates));
  }

  const Scheme& scheme_;
  const store::Database& database_;
  ckks::SecretKey key_;
  Take take_;
  SecretBuffer<double> pending_;
  std::optional<store::SlotCounter> slots_;
};

// The server's step: runs first, and then an id for each of their templates.
class Intake {
 public:
  void add(Gallery& gallery, const Run& run) {
    const std::int64_t start = gallery.add_run(run.first, run.count, run.diagonals);
    for (std::size_t i = 0; i < run.count; ++i) {
      positions_.push_back(start + static_cast<std::int64_t>(i));
    }
  }

  void name(const Call& call, Gallery& gallery, const std::vector<std::string>& ids) const {
    if (ids.size() != positions_.size()) {
      throw bad_input("damaged: its templates do not fit its ids");
    }
    for (std::size_t i = 0; i < ids.size(); ++i) {
      gallery.name(positions_[i], ids[i], call.options.has(replace_option.name));
    }
  }

 private:
  std::vector<std::int64_t> positions_;
};

std::size_t block_size_of(const Call& call) {
  return Layout(call.params(parameters_from_json)).block_size;
}

Run read_run(const Scheme& scheme, const HeldChunks& chunks, std::size_t& next) {
  ByteReader in = chunks.fields(next++);
  const std::size_t first = in.number<std::uint32_t>();
  const std::size_t count = in.number<std::uint32_t>();
  in.expect_end();
  if (count == 0 || first + count > scheme.layout.block_size) {
    in.damaged("its templates do not fit a block");
  }
  return {first, count, read_diagonals(scheme, chunks, next)};
}

}  // namespace

void enroll_here(Call& call) {
  const Scheme scheme(call.params(parameters_from_json));
  Party provider(call, "provider");
  Party server(call, "server");
  store::Spool templates(server.folder(),
                         scheme.layout.block_size * scheme.parameters.length * sizeof(double));
  const auto ids =
      read_templates(call, scheme, [&](auto values) { templates.append(bytes_of(values)); });

  // Locked before slots are chosen, so that enrolments that race still come in order.
  Gallery gallery(scheme, server, store::Access::change);
  Intake intake;
  Enroller enroller(scheme, provider,
                    secret_key_of(scheme, Keyring(provider, call.passphrase), gallery.key_name()),
                    [&](const Run& run) { intake.add(gallery, run); });
  Progress progress("storing", templates.batches());
  templates.drain<double>([&](auto block) {
    enroller.add(block);
    progress.advance();
  });
  enroller.finish();
  intake.name(call, gallery, ids);
  enroller.commit();
  gallery.commit();
  call.console.note("enrolled " + count_of(ids.size(), "template"));
}

void provider_enroll(Call& call) {
  const Scheme scheme(call.params(parameters_from_json));
  Party provider(call);
  // Any newer key belongs to a re-keying that the server has yet to confirm.
  const Keyring keyring(provider, call.passphrase);
  const std::string& key_name = keyring.oldest();
  MessageWriter out = provider.start_message(call.output(), "enrolment",
                                             {{"key", key_name}, {"enrolment", fresh_name()}});
  Enroller enroller(scheme, provider, secret_key_of(scheme, keyring, key_name),
                    [&](const Run& run) {
                      ByteWriter place;
                      place.number(static_cast<std::uint32_t>(run.first));
                      out.chunk(place.number(static_cast<std::uint32_t>(run.count)).view());
                      write_samples(out, scheme, run.diagonals);
                    });
  ByteWriter ids;
  write_ids(ids, read_templates(call, scheme, [&](auto values) { enroller.add(values); }));
  enroller.finish();
  out.sealed_chunk(provider.peer("server"), ids.view());
  out.finish();
  enroller.commit();
}

void server_enroll(Call& call) {
  const Scheme scheme(call.params(parameters_from_json));
  Party server(call);
  std::deque<Message> messages;
  for (Input& input : call.inputs) {
    messages.push_back(server.receive(input, "enrolment", "provider"));
  }
  std::size_t count = 0;
  Gallery gallery(scheme, server, store::Access::change);
  for (const Message& message : messages) {
    count += gallery.admit(message, [&](const std::vector<std::string>& ids) {
      Intake intake;
      for (std::size_t next = 0; next + 1 < message.chunks().size();) {
        intake.add(gallery, read_run(scheme, message.chunks(), next));
      }
      at_place(message.file().name(), [&] { intake.name(call, gallery, ids); });
    });
  }
  gallery.commit();
  call.console.note("enrolled " + count_of(count, "template"));
}

void list_gallery(Call& call) {
  Party server(call);
  KeyedGallery(server, block_size_of(call), store::Access::read).list(call);
}

void remove_from_gallery(Call& call) {
  Party server(call);
  const std::size_t count =
      KeyedGallery(server, block_size_of(call), store::Access::change).remove_operands(call);
  call.console.note(fmt::format(
      "removed {}; ciphertext that shares a block with others stays until `fetool gallery rekey`",
      count_of(count, "template")));
}

void check_gallery(Call& call) {
  const Scheme scheme(call.params(parameters_from_json));
  Party server(call, "server");
  const Gallery gallery(scheme, server, store::Access::read);
  search_keys_of(scheme, server, gallery.key_name());
  gallery.check(call, [&](const store::GalleryBlock& block) { gallery.read(block); });
}

void check_shard(Call& call) {
  const Scheme scheme(call.params(parameters_from_json));
  const Shard shard(call, scheme.layout.block_size);
  search_keys_of(scheme, shard.party(), shard.key_name());
  shard.check(call, [&, open = shard.opener()](const store::GalleryBlock& block) {
    const StoredBlock checked(scheme, open(block), block);
  });
}

}  // namespace fetool::grote
