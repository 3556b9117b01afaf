#include "cli/commands/dispatch.hpp"
#include "cli/verb.hpp"

#define NEW_SITE "fetool setup iris --layout daugman -o site"
#define ENROL_ALICE NEW_SITE "\nfetool enroll -k site --id alice examples/alice.json"
#define ENROL_A_FACE                                         \
  "fetool setup monchi --length 3 --threshold 0.6 -o site\n" \
  "echo 1,2,3 | fetool enroll -k site --id alice\n"
#define ADD_A_ROUTE \
  NEW_SITE "\nfetool route add -k site/client server -- fetool serve -k site/server"
#define SCORE_A_FACE \
  ENROL_A_FACE       \
  "echo 1,2,4 | fetool encrypt -k site/gate | fetool evaluate -k site/server -o s.msg"
#define SPLIT_A_GALLERY                                                      \
  "fetool setup monchi --length 3 --threshold 0.6 -o site\n"                 \
  "seq -f person-%g,1,2,3 5000 | fetool enroll -k site --allow-lookalikes\n" \
  "fetool gallery split -k site/server --shards 2 -o shards"

namespace fetool::cli {
namespace {

Verb step_verb(std::string_view name, std::string_view summary, std::string_view usage,
               std::string_view example) {
  return {name, summary, usage, example, nullptr, run_step, true, true};
}

}  // namespace

std::vector<Verb> step_verbs() {
  return {
      step_verb("encrypt", "encrypt vectors, or a live template", "-k KEYS [FILE...] [-o FILE]",
                "fetool setup rlwe --length 3 --bound-x 100 --bound-y 10 -o keys\n"
                "echo 1,-2,3 | fetool encrypt -k keys/public.key -o x.ct"),
      step_verb("keygen", "make function keys, one for each row of weights, or one-time keys",
                "-k KEYS [FILE...] [-o FILE]",
                "fetool setup rlwe --length 4 --bound-x 100 --bound-y 10 -o keys\n"
                "echo 4,5,6,7 | fetool keygen -k keys/master.key -o y.key"),
      step_verb("decrypt", "print a row for each vector and a column for each function key",
                "-k KEY [FILE...] [-o FILE]",
                "fetool setup rlwe --length 4 --bound-x 100 --bound-y 10 -o keys\n"
                "echo 4,5,6,7 | fetool keygen -k keys -o y.key\n"
                "echo 1,-2,3,0 | fetool encrypt -k keys | fetool decrypt -k y.key"),
      step_verb("join", "make one group of multi-client keys that were made apart",
                "-k KEY FILE...",
                "fetool setup multi-client --params bls12-381 --clients 2 --client 1 -o north\n"
                "fetool setup multi-client --params bls12-381 --clients 2 --client 2 -o south\n"
                "fetool join -k north south/client-2.pub\n"
                "fetool join -k south north/client-1.pub"),
      step_verb("enroll", "add people to a gallery", "-k SITE (--id ID | --ids FILE) [FILE...]",
                ENROL_ALICE),
      step_verb("match", "decide whether live templates match; exit status 1 if any does not",
                "-k SITE [--id ID] [FILE...]",
                ENROL_ALICE "\nfetool match -k site --id alice examples/alice-again.json"),
      step_verb(
          "challenge", "start a login, as the server", "-k SITE/server --id ID [-o FILE]",
          NEW_SITE
          "\nfetool enroll -k site/client --id alice --token alice.token examples/alice.json |\n"
          "  fetool enroll -k site/server\n"
          "fetool challenge -k site/server --id alice -o c.msg\n"
          "fetool encrypt -k site/client --token alice.token --challenge c.msg "
          "examples/alice-again.json |\n"
          "  fetool match -k site/server"),
      step_verb("evaluate", "score an encrypted probe, as the server or one of its shards",
                "-k (SITE/server | SHARD) [FILE] [-o FILE]", SCORE_A_FACE),
      step_verb(
          "scatter", "turn an encrypted probe into one job for all shards, as the server",
          "-k SITE/server [FILE] [-o FILE]",
          SPLIT_A_GALLERY
          "\necho 1,2,4 | fetool encrypt -k site/gate | fetool scatter -k site/server -o j.msg"
          "\nfetool evaluate -k shards/shard-0 j.msg -o s0.msg"),
      step_verb("share", "answer one of the two rounds of a search, as a key holder",
                "-k SITE/holder-N (SCORES | MASKED MASKED) [-o FILE]",
                SCORE_A_FACE "\nfetool keygen -k site/dealer --searches 10 -o pool.msg\n"
                             "fetool keygen -k site/holder-0 pool.msg\n"
                             "fetool share -k site/holder-0 s.msg -o m0.msg"),
      step_verb("gallery list", "print the enrolled ids", "-k SITE",
                ENROL_ALICE "\nfetool gallery list -k site"),
      step_verb("gallery remove", "erase people from the gallery", "-k SITE ID...",
                ENROL_ALICE "\nfetool gallery remove -k site alice"),
      step_verb("gallery check", "check every record for damage", "-k SITE",
                ENROL_ALICE "\nfetool gallery check -k site"),
      step_verb("gallery unlock", "forget the attempts that lock people out", "-k SITE ID...",
                ENROL_ALICE "\nfetool gallery unlock -k site alice"),
      step_verb("gallery set",
                "show or change the threshold, and the limits on attempts and overlap",
                "-k SITE [--threshold X] [--min-bits N] [--max-attempts N] [--max-queries N]",
                ENROL_A_FACE "fetool gallery set -k site --threshold 0.65"),
      step_verb("gallery rekey", "move the gallery to new keys, where the protocol can",
                "-k SITE [FILE...] [-o FILE]", ENROL_A_FACE "fetool gallery rekey -k site"),
      step_verb("gallery repair", "rebuild a server that is lost or out of step from the other two",
                "-k SITE [FILE...] [-o FILE]",
                "fetool setup trio --length 3 --threshold 0.6 -o site\n"
                "echo 1,2,3 | fetool enroll -k site --id alice\n"
                "rm -r site/server-b\n"
                "fetool gallery repair -k site"),
      step_verb("gallery split", "copy the gallery into shards for other hosts to search",
                "-k SITE [--shards N] -o FOLDER", SPLIT_A_GALLERY),
      step_verb("device add", "make a capture device's folder, or accept one made elsewhere",
                "-k SITE (NAME [-o FOLDER] | --identity FILE)",
                NEW_SITE "\nfetool device add -k site/server door-2 -o door-2"),
      step_verb("device list", "print the devices that a party knows", "-k SITE",
                NEW_SITE "\nfetool device list -k site/server"),
      step_verb("device set", "change whether devices may enrol people, or their quota",
                "-k SITE NAME... [--may-enroll | --may-not-enroll] [--quota N]",
                NEW_SITE "\nfetool device set -k site/server client --quota 3600"),
      step_verb("device revoke", "refuse all further messages from devices", "-k SITE NAME...",
                NEW_SITE "\nfetool device revoke -k site/server client"),
      step_verb(
          "serve", "answer the parties that have a route to this one",
          "-k SITE/PARTY [--socket PATH]",
          ADD_A_ROUTE
          "\nfetool enroll -k site/client --id alice --token alice.token examples/alice.json"
          "\nfetool match -k site/client --id alice --token alice.token examples/alice-again.json"),
      step_verb("route add", "say how a party reaches another's `fetool serve`",
                "-k SITE/PARTY PEER (--socket PATH | -- COMMAND...)", ADD_A_ROUTE),
      step_verb("route list", "print a party's routes, and those that it still lacks",
                "-k SITE/PARTY", ADD_A_ROUTE "\nfetool route list -k site/client"),
      step_verb("route remove", "forget a route", "-k SITE/PARTY PEER",
                ADD_A_ROUTE "\nfetool route remove -k site/client server"),
      step_verb("status", "show lockouts, quotas, the pool and routes; exit status 1 for trouble",
                "-k SITE", ENROL_ALICE "\nfetool status -k site/server"),
      step_verb("log", "print the enrolments, removals, decisions and refusals that a party knows",
                "-k SITE [--since DATE]",
                ENROL_ALICE "\nfetool log -k site/server --since 2026-12-01"),
      step_verb("budget", "show or set how many one-time keys the dealer gives the server in a day",
                "-k SITE/dealer [--searches N [--gallery-size N]]",
                ENROL_A_FACE "fetool budget -k site/dealer --searches 5000"),
      step_verb("policy", "show or change what the log keeps, and the quota of a claimed id",
                "-k SITE [--log-ids yes|no] [--log-days N] [--id-quota N]",
                NEW_SITE "\nfetool policy -k site --log-ids yes --log-days 30"),
  };
}

}  // namespace fetool::cli
