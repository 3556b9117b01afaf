#include "cli/functions/clients.hpp"
#include "cli/functions/result_format.hpp"
#include "cli/functions/sum/client_set.hpp"
#include "cli/functions/sum/column_order.hpp"
#include "cli/functions/sum/running_total.hpp"
#include "cli/functions/sum/settings.hpp"
#include "core/base/progress.hpp"
#include "core/base/text.hpp"

namespace fetool::sum {
namespace {

ByteView next_block(FileReader& file, const Parameters& p, std::size_t index) {
  ByteReader in = file.fields();
  const ByteView block = in.raw(p.size_of(index));
  in.expect_end();
  return block;
}

void require_all(const FileReader& key, const ClientSet& named, const ClientSet& seen,
                 std::size_t clients) {
  std::vector<std::size_t> missing;
  for (std::size_t client = 0; client < clients; ++client) {
    if (named.has(client) && !seen.has(client)) {
      missing.push_back(client);
    }
  }
  if (!missing.empty()) {
    throw bad_input("missing the ciphertext of {}", name_clients(missing))
        .with_hint(fmt::format("{} adds up {}, and no other key can be issued for its label",
                               key.name(), count_of(named.size(), "client")));
  }
}

// One file at a time, so that neither their number nor their length takes memory.
void add_ciphertexts(Call& call, const Parameters& p, const ClientSet& named, RunningTotal& total) {
  const FileReader& key = call.key();
  ClientSet seen(p.clients);
  ColumnOrders columns;
  std::vector<std::size_t> late;
  std::string first_late;
  Progress progress("adding", named.size() * p.blocks());
  while (auto input = call.inputs.take()) {
    FileReader& file = input->file("ciphertext", call.setup());
    require_label_of(key, file);
    const std::size_t client = client_of(file, p.clients);
    if (seen.has(client)) {
      throw bad_input("{}: is a second ciphertext from client {}", file.name(), client + 1);
    }
    seen.add(client);
    if (!named.has(client)) {
      first_late = late.empty() ? file.name() : first_late;
      late.push_back(client);
      continue;
    }
    columns.check(file, call.console);
    for (std::size_t index = 0; index < p.blocks(); ++index) {
      total.add(index, next_block(file, p, index));
      progress.advance();
    }
    file.finish();
  }
  require_all(key, named, seen, p.clients);
  if (!late.empty()) {
    std::ranges::sort(late);
    call.console.note(
        fmt::format("passed over {}{}, as {} leaves out {}", first_late,
                    late.size() > 1 ? fmt::format(" and {} more", late.size() - 1) : "", key.name(),
                    name_clients(late)));
  }
}

void write_items(Sink& out, const input::Precision& step, std::span<const std::int64_t> sums) {
  if (!step.rounds()) {
    out.write(bytes_of(sums));
    return;
  }
  SecretBuffer<double> reals(sums.size());
  step.to_reals(sums, reals);
  out.write(bytes_of(reals));
}

}  // namespace

void decrypt_round(Call& call) {
  const Settings settings = call.params(settings_from_json);
  const Parameters& p = settings.parameters;
  const input::Precision& step = settings.x.precision;
  const bool as_array = wants_array(call);
  FileReader& key = call.key();
  const ClientSet named = ClientSet::read(key.fields(), p.clients);
  const std::size_t count = named.size();
  RunningTotal total(p);
  add_ciphertexts(call, p, named, total);

  std::optional<NumberLine> line;
  if (as_array) {
    start_array(call.output(), !step.rounds(), {p.length});
  } else {
    line.emplace(call, 0);
  }
  SecretBuffer<std::int64_t> sums;
  for (std::size_t index = 0; index < p.blocks(); ++index) {
    sums.resize(p.values_in(index));
    if (!open_block(p, total.block(index), next_block(key, p, index), count, sums)) {
      throw bad_input("{}: does not decrypt these ciphertexts", key.name())
          .with_hint("one of them, or the key, has been altered");
    }
    if (!line) {
      write_items(call.output(), step, sums);
      continue;
    }
    for (const std::int64_t units : sums) {
      line->add(step.format(units));
    }
  }
  key.finish();
  if (line) {
    line->finish();
  }
}

}  // namespace fetool::sum
