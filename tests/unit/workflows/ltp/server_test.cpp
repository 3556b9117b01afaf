#include <numeric>

#include "cli/protocols/ltp/parties.hpp"
#include "cli/protocols/ltp/workflow.hpp"
#include "support/files_in.hpp"
#include "support/support.hpp"

namespace fetool::ltp {
namespace {

class NoConsole final : public Console {
  void note(const std::string& /*text*/) override {}
  void warn(const std::string& /*text*/) override {}
  SecretBytes ask_passphrase(const std::string& /*file*/, bool /*is_new*/) override { return {}; }
};

TEST(LtpServer, AForgedReferenceWithGoodChecksumsIsRefused) {
  const test::TempFolder folder;
  const Workflow table = workflow();
  const fetool::Setup setup = fetool::Setup::with_fresh_id("ltp", plan({{"params", "2048"}}));
  SetupFolder site(folder / "site", table, setup, nullptr);
  create(site);
  site.commit({}, false);
  const Request request;
  NoConsole console;
  std::deque<FileReader> keys;
  keys.emplace_back(Source::open(folder / "site/server/party.key"));
  Call call(request, console, table, table.steps.front(), std::move(keys),
            Inputs(std::vector<std::string>()));
  Server server(call);

  bigint::Limbs reference(server.settings().packing.reference_limbs(), 1);
  std::optional<Enrolment> alice = Enrolment{"alice", store::fresh_tag(), {}, reference};
  server.enrol([&] { return std::exchange(alice, std::nullopt); }, false);
  Query query{.positions = Probe(probe_size)};
  std::iota(query.positions.begin(), query.positions.end(), 0U);
  const std::string path = test::files_in(folder / "site/server/references").at(0);
  const Header header = FileReader(Source::open(path)).header();
  const auto rewrite_and_evaluate = [&] {
    MemorySink bytes;
    FileWriter out(bytes, header);
    out.chunk(bytes_of(reference));
    out.finish();
    test::write_file(path, text_of(bytes.view()));
    query.challenge = server.challenge("alice").tag;
    server.evaluate(query, "device");
  };
  rewrite_and_evaluate();
  reference.back() = 2;
  test::expect_error(Failure::bad_input, "not the reference", rewrite_and_evaluate);
  test::expect_error(Failure::bad_input, "not the reference", [&] { server.check(call); });
}

}  // namespace
}  // namespace fetool::ltp
