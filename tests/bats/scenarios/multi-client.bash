# shellcheck shell=bash disable=SC2034
EXPECTED=-36
READ_ALONE=keys/client-1.key
ROUND="fetool decrypt -k 1.share -k 2.share 2.ct 1.ct -o out"
declare -gA READERS=(
  [keys/client-1.key]="fetool keygen -k keys/client-1.key y.csv -o out"
  [2.share]=$ROUND
  [1.ct]=$ROUND
)

scenario() {
  local client
  echo 4,5,6,-3 >y.csv
  fetool setup multi-client --clients 2 --length 2 --bound-x 10 --bound-y 10 -o keys
  for client in 1 2; do
    fetool keygen -k "keys/client-$client.key" y.csv -o "$client.share"
    echo "-$client,-10" | fetool encrypt -k "keys/client-$client.key" --label a -o "$client.ct"
  done
}

last_step() {
  fetool decrypt -k 1.share -k 2.share 2.ct 1.ct "$@"
}
