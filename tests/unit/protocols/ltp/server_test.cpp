#include "core/protocols/ltp/server.hpp"

#include <numeric>

#include "cli/protocols/ltp/settings.hpp"
#include "core/protocols/ltp/protocol.hpp"
#include "support/files_in.hpp"
#include "support/site.hpp"

namespace fetool::ltp {
namespace {

TEST(LtpServer, AForgedReferenceWithGoodChecksumsIsRefused) {
  test::OpenSite site(protocol(),
                      fetool::Setup::with_fresh_id("ltp", choose_params({{"params", "2048"}})));
  auto& server = site.party<Server>("server");

  bigint::Limbs reference(Keys(server).settings.packing.reference_limbs(), 1);
  std::vector<Person> people{{"alice", store::fresh_tag(), {}, reference}};
  const Envelope enrolment(site.party("enroller"), Enrolment{[&] { return each_of(people); }});
  server.enrol({enrolment.open<Enrolment>(server)}, {});
  Query query{.positions = {Probe(probe_size)}};
  std::iota(query.positions[0].begin(), query.positions[0].end(), 0U);
  const std::string path = test::files_in(site.path("server") / "references").at(0);
  const Header header = FileReader(Source::open(path)).header();
  const auto rewrite_and_evaluate = [&] {
    MemorySink bytes;
    FileWriter out(bytes, header);
    out.chunk(bytes_of(reference));
    out.finish();
    test::write_file(path, text_of(bytes.view()));
    query.challenge = server.challenge({"alice"}).tag;
    server.evaluate(site.send("device", "server", query));
  };
  rewrite_and_evaluate();
  reference.back() = 2;
  test::expect_error(Failure::bad_input, "not the reference", rewrite_and_evaluate);
  test::expect_error(Failure::bad_input, "not the reference", [&] { server.check(); });
}

}  // namespace
}  // namespace fetool::ltp
