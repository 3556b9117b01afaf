# shellcheck shell=bash
# Hosts on a network of their own. Each has an sshd, and a /srv that the others cannot see.
HOSTS=(alpha beta gamma)
DISKS=$BATS_FILE_TMPDIR/disks

# With /srv/doomed on its disk, a host drops off the network partway through sending its answer.
write_host_fetool() {
  cat >"$1" <<END
#!/bin/sh
echo "\$*" >>/srv/commands
test -e /srv/doomed || exec "$FETOOL" "\$@"
"$FETOOL" "\$@" >/srv/lost.msg
head -c 50000 /srv/lost.msg
sleep 1
$(command -v ip) link set eth0 down
END
  chmod +x "$1"
}

start_host() {
  local host=$1 address=$2
  mkdir -p "$DISKS/$host"
  ip netns add "$host"
  ip link add "$host" type veth peer name eth0 netns "$host"
  ip link set "$host" master hub up
  ip -n "$host" address add "$address/24" dev eth0
  ip -n "$host" link set eth0 up
  printf 'Host %s\n  HostName %s\n' "$host" "$address" >>ssh_config
  # shellcheck disable=SC2016  # the inner shell expands these
  ip netns exec "$host" sh -ec 'mount --bind "$1" /srv && /usr/sbin/sshd -f "$2" -E "$1.log"' \
    - "$DISKS/$host" "$PWD/sshd_config" 3>&-
}

start_hosts() {
  local host number=1
  if [[ -z ${FETOOL_OWN_NAMESPACES:-} ]]; then
    echo "this suite changes mounts and networks: run it with scripts/slow/hosts" >&2
    return 1
  fi
  cd "$BATS_FILE_TMPDIR" || return
  mount -t tmpfs tmpfs /run
  mkdir /run/sshd bin host-bin
  ip link add hub type bridge
  ip address add 192.0.2.1/24 dev hub
  ip link set hub up

  ssh-keygen -q -t ed25519 -N '' -f host_key
  ssh-keygen -q -t ed25519 -N '' -f user_key
  echo "* $(<host_key.pub)" >known_hosts
  printf '%s\n' "HostKey $PWD/host_key" "AuthorizedKeysFile $PWD/user_key.pub" "StrictModes no" \
    "PasswordAuthentication no" "PidFile none" "SetEnv PATH=$PWD/host-bin:/usr/bin:/bin" >sshd_config
  printf '%s\n' "IdentityFile $PWD/user_key" "IdentitiesOnly yes" "IdentityAgent none" \
    "UserKnownHostsFile $PWD/known_hosts" "UpdateHostKeys no" >ssh_config
  printf '#!/bin/sh\nexec %q -F %q "$@"\n' "$(command -v ssh)" "$PWD/ssh_config" >bin/ssh
  chmod +x bin/ssh
  export PATH=$PWD/bin:$PATH PARALLEL_HOME=$PWD/parallel
  write_host_fetool host-bin/fetool
  for host in "${HOSTS[@]}"; do
    start_host "$host" "192.0.2.$((++number))"
  done
}

stop_hosts() {
  local host
  [[ -n ${FETOOL_OWN_NAMESPACES:-} ]] || return 0
  for host in "${HOSTS[@]}"; do
    ip netns pids "$host" | xargs -r kill
    ip netns delete "$host"
  done
}

revive() {
  rm -f "$DISKS/$1/doomed"
  ip -n "$1" link set eth0 up
  ip neighbour flush dev hub
}

# How many searches each host has run.
runs() {
  local host
  for host in "${HOSTS[@]}"; do
    wc -l <"$DISKS/$host/commands"
  done | xargs
}
