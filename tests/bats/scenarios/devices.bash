# shellcheck shell=bash disable=SC2034
# For the scenarios that have parties: a device that is revoked, and one that is not yet listed.

# $1 is the devices' role.
make_devices() {
  fetool device add -k site --role "$1" lost
  fetool device revoke -k site lost
  rm -r site/lost
  cp -r "site/$1" maker
  fetool device add -k maker door -o door
  fetool device list -k maker | grep ^door >door.line
  rm -r maker
  fetool device list -k site >devices.txt
  fetool backup -k "site/$1" -o device.bak
}

restores_device() {
  fetool restore device.bak -o restored >/dev/null && fetool device list -k restored >/dev/null
}

lists_devices() {
  prints "$(<devices.txt)" fetool device list -k "site/$1"
}

adds_door() {
  fetool device add -k "site/${1:-server}" --identity door/identity.pub &&
    prints "$(cat devices.txt door.line)" fetool device list -k "site/${1:-server}"
}
