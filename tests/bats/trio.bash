# shellcheck shell=bash
# For the trio suites. It needs monchi.bash, for its faces.

# Runs `fetool ARGUMENTS` for each server. In each argument, @ stands for its letter.
at_servers() {
  local server
  for server in ${SERVERS:-a b c}; do
    fetool --quiet "${@//@/$server}" -k "site/server-$server" || return
  done
}

# From the probe $1.p to the three messages $1.a, $1.b and $1.c.
evaluated() {
  at_servers evaluate "$1.p" -o "$1.@"
}

# From those to the answers $1.ra and $1.rb.
answered() {
  SERVERS="a b" at_servers share "$1".[abc] -o "$1.r@" || return
  if [[ $(fetool inspect --json "$1.ra") == *'"opening"'* ]]; then
    mv "$1.ra" "$1.oa" && mv "$1.rb" "$1.ob" && SERVERS="a b" at_servers share "$1".o[ab] -o "$1.r@"
  fi
}

# A whole search as files, for the probes on standard input. The arguments go to `encrypt`.
searched() {
  fetool encrypt -k site/gate "$@" -o q.p && evaluated q && answered q && fetool match -k site/gate q.r[ab]
}

# Writes server-$1's request for a repair to $2, and prints its fingerprint.
requested() {
  fetool gallery repair -k "site/server-$1" --quiet -o "$2" 2>&1 | grep -oE '[0-9a-f]{32}'
}

# Repairs server-$1 as files.
repaired() {
  fingerprint=$(requested "$1" request) &&
    SERVERS=$(tr -d "$1" <<<"a b c") at_servers gallery repair --fingerprint "$fingerprint" request -o part.@ &&
    fetool gallery repair -k "site/server-$1" part.? && rm part.?
}

rekeyed() {
  fetool gallery rekey -k site/server-a -o start &&
    SERVERS="b c" at_servers gallery rekey start -o offer.@ &&
    fetool gallery rekey -k site/server-a --quiet offer.[bc] -o update || return
  local party
  for party in ${FOLLOWERS-server-b server-c gate enroller}; do
    fetool gallery rekey -k "site/$party" update || return
  done
}
