#include "core/workflows/ltp/workflow.hpp"

#include <algorithm>

#include "core/base/progress.hpp"
#include "core/base/text.hpp"
#include "core/input/vector_reader.hpp"
#include "core/workflows/ltp/messages.hpp"
#include "core/workflows/parties/device_steps.hpp"
#include "core/workflows/parties/enrolment_ids.hpp"
#include "core/workflows/parties/login_server.hpp"
#include "core/workflows/parties/stamps.hpp"

namespace fetool::ltp {
namespace {

std::vector<Probe> read_faces(Call& call) {
  std::vector<Probe> faces;
  for (Input& input : call.inputs) {
    for (const input::GreyImage& image : input::read_images(input.data(), side)) {
      faces.push_back(probe_of(image));
    }
  }
  return faces;
}

// With --id all the images make one reference, and with --ids each makes its own.
class Applicants {
 public:
  explicit Applicants(Call& call) : enroller_(call), faces_(read_faces(call)) {
    const std::size_t count = call.options.has(ids_option.name) ? faces_.size() : 1;
    ids_ = enrolment_ids(call, std::vector<std::optional<std::string>>(count));
    if (count > 1) {
      progress_.emplace("enrolling", count);
    }
  }

  Enroller& enroller() { return enroller_; }
  const std::vector<std::string>& ids() const { return ids_; }

  std::optional<Enrolment> next() {
    if (done_ == ids_.size()) {
      return std::nullopt;
    }
    Enrolment enrolment =
        enroller_.enrol(ids_[done_], bigint::element(faces_, done_, faces_.size() / ids_.size()));
    ++done_;
    if (progress_) {
      progress_->advance();
    }
    return enrolment;
  }

 private:
  Enroller enroller_;
  std::vector<Probe> faces_;
  std::vector<std::string> ids_;
  std::size_t done_ = 0;
  std::optional<Progress> progress_;
};

void enrol_at(Call& call, Server& server, const std::function<std::optional<Enrolment>()>& next) {
  const std::size_t count = server.enrol(next, call.options.has(replace_option.name));
  call.console.note("enrolled " + count_of(count, "reference"));
}

void enrol_together(Call& call) {
  Server server(call);
  Applicants applicants(call);
  if (!call.options.has(replace_option.name)) {
    for (const std::string& id : applicants.ids()) {
      people_of(server).require_new(id);
    }
  }
  people_of(server).check_ids(applicants.ids());  // Now, as each takes seconds.
  enrol_at(call, server, [&] { return applicants.next(); });
}

void match_together(Call& call) {
  const std::string id = required_id(call);
  Server server(call);
  Device device(call);
  server.peer(device.name());  // No message is sent, but the device may have been revoked.
  const std::vector<Probe> faces = read_faces(call);
  Progress progress("matching", faces.size());
  write_verdicts(call, faces.size(), [&](std::size_t index) {
    const Device::Question question = device.ask(server.challenge(id), faces[index]);
    Verdict verdict = device.decide(question.id, server.evaluate(question.query, device.name()));
    const store::Report report{question.query.tag, verdict.result == Verdict::match};
    server.settle({&report, 1}, device.name());
    progress.advance();
    return verdict;
  });
}

void send_enrolments(Call& call) {
  Applicants applicants(call);
  Enroller& enroller = applicants.enroller();
  const PublicIdentity server = enroller.peer("server");
  MessageWriter out = enroller.start_message(call.output(), "enrolment");
  while (const auto enrolment = applicants.next()) {
    write_enrolment(out, server, *enrolment, enroller.settings().packing);
  }
  out.finish();
}

void receive_enrolments(Call& call) {
  Server server(call);
  std::deque<Message> messages;
  for (Input& input : call.inputs) {
    messages.push_back(server.receive(input, "enrolment", "enroller"));
  }
  std::size_t chunk = 0;
  enrol_at(call, server, [&]() -> std::optional<Enrolment> {
    for (; !messages.empty() && chunk == messages.front().chunks().size(); chunk = 0) {
      messages.pop_front();
    }
    return messages.empty() ? std::nullopt
                            : std::optional(read_enrolment(messages.front(), chunk, server));
  });
}

void require_same_id(const std::string& id, const std::string& expected) {
  if (id != expected) {
    throw bad_input("is for someone other than {}", in_quotes(expected));
  }
}

void send_challenge(Call& call) {
  Server server(call);
  MessageWriter out = server.start_message(call.output(), "challenge");
  out.chunk(challenge_to_bytes(server.challenge(required_id(call))));
  out.finish();
}

void send_probe(Call& call) {
  const std::string id = required_id(call);
  Device device(call);
  FileReader file = call.open_option(challenge_option.name, "challenge");
  const Message message = device.receive(file, "challenge", "server");
  const Challenge challenge = read_challenge(message.chunks().fields(0));
  const std::vector<Probe> faces = read_faces(call);
  if (faces.size() != 1) {
    throw bad_input("{}: a challenge takes one image, not {}", call.inputs.back().name(),
                    faces.size());
  }
  Device::Question question =
      at_place(file.name(), [&] { return device.ask(challenge, faces.front()); });
  at_place(file.name(), [&] { require_same_id(question.id, id); });
  const Seed capture = device.derived_seed("fetool ltp capture", bytes_of(faces.front()));
  store::Transaction transaction(device.database());
  question.query.reports =
      store::SentQueries(device.database(), device.settings().policy, store::now(device.database()))
          .send(question.query.tag, id, capture);
  transaction.commit();
  MessageWriter out =
      device.start_message(call.output(), "probe", {{"query", to_hex(question.query.tag)}});
  out.sealed_chunk(message.sender(), query_to_bytes(question.query));
  out.finish();
}

void send_response(Call& call) {
  Server server(call);
  Input& input = call.only_input();
  const Message message = server.receive(input, "probe", "device");
  const Query query = read_query({message.unseal(0, server.identity()), input.name()});
  const Response response =
      at_place(input.name(), [&] { return server.evaluate(query, message.sender().name); });
  MessageWriter out = server.start_message(call.output(), "response");
  out.sealed_chunk(message.sender(), response_to_bytes(response));
  out.finish();
}

// All must match, so it is enough that one response is for whoever stands at the device now.
void require_awaited_response(Call& call, const store::SentQueries& sent,
                              const std::vector<Response>& responses) {
  const std::string& name = call.inputs.back().name();
  if (call.options.has(probe_option.name)) {
    const FileReader probe = call.open_option(probe_option.name, "probe");
    const std::string query = text_detail(probe, "query");
    if (std::ranges::none_of(responses,
                             [&](const Response& r) { return to_hex(r.query) == query; })) {
      throw refusal("{}: answers another probe than {}", name, probe.name());
    }
  } else if (std::ranges::all_of(responses,
                                 [&](const Response& r) { return sent.is_stale(r.query); })) {
    throw refusal("{}: is stale: this device has made a newer probe for that id", name)
        .with_hint(
            "where one person's logins overlap, --probe FILE names the probe that is awaited");
  }
}

void match_responses(Call& call) {
  const std::string id = required_id(call);
  Device device(call);
  std::vector<Response> responses;
  for (Input& input : call.inputs) {
    const Message message = device.receive(input, "response", "server");
    responses.push_back(
        read_response({message.unseal(0, device.identity()), input.name()}, device));
  }
  // All or none, so that one bad response costs the others nothing.
  store::Transaction transaction(device.database());
  const store::SentQueries sent(device.database(), device.settings().policy,
                                store::now(device.database()));
  for (std::size_t index = 0; index < responses.size(); ++index) {
    at_place(call.inputs[index].name(),
             [&] { require_same_id(sent.id_awaiting(responses[index].query), id); });
  }
  require_awaited_response(call, sent, responses);
  for (std::size_t index = 0; index < responses.size(); ++index) {
    at_place(call.inputs[index].name(), [&] {
      sent.id_awaiting(responses[index].query);  // It may have been given twice.
      const Verdict verdict = device.decide(id, responses[index]);
      sent.decide({responses[index].query, verdict.result == Verdict::match});
      write_verdict(call, index, verdict);
    });
  }
  transaction.commit();
}

std::vector<Step> steps() {
  const OptionSpecs naming = OptionSpecs{id_option, ids_option} + input::reading_options();
  const OptionSpecs replacing{replace_option};
  const OptionSpecs deciding{id_option, show_score_option};
  return {{everyone, "enroll", user_data, nothing, naming + replacing, enrol_together},
          {everyone, "match", user_data, results, deciding, match_together},
          {"enroller", "enroll", user_data, "enrolment", naming, send_enrolments},
          {"server", "enroll", "enrolment", nothing, replacing, receive_enrolments},
          {"server", "challenge", nothing, "challenge", {id_option}, send_challenge},
          {"device", "encrypt", user_data, "probe", {challenge_option, id_option}, send_probe},
          {"server", "evaluate", "probe", "response", {}, send_response},
          {"device", "match", "response", results, deciding + OptionSpecs{probe_option},
           match_responses},
          {"server", "gallery list", nothing, results, {}, list_people},
          {"server",
           "gallery remove",
           operands,
           nothing,
           {},
           [](Call& call) { Server(call).remove(call); }},
          {"server",
           "gallery check",
           nothing,
           results,
           {},
           [](Call& call) { Server(call).check(call); }},
          {"server", "gallery unlock", operands, nothing, {}, unlock_people},
          {"server", "gallery rekey", nothing, nothing, {}, refuse_rekey}};
}

}  // namespace

Workflow workflow() {
  Workflow login{
      .name = "ltp",
      .summary = "1:1 face login from images, where the server holds no decryption key",
      .example = "--threshold 7800",
      .setup_options = setup_options(),
      .plan = plan,
      .describe = describe,
      .create = create,
      .roles = {{"enroller"}, {"server"}, {"device", Role::device_with_keys}},
      .kinds = with_party_kinds(
          {{"enrolment", FileKind::message, false, "anyone; only the server can open it"},
           {"reference", FileKind::issued_key, true, "the server alone, and never a device"},
           {"challenge", FileKind::message, false, "anyone"},
           {"probe", FileKind::message, false, "anyone; only the server can open it"},
           {"response", FileKind::message, false, "anyone; only its device can open it"}}),
      .steps = steps(),
      .bench = bench,
  };
  add_device_steps(login);
  return login;
}

}  // namespace fetool::ltp
