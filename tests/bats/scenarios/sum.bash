# shellcheck shell=bash disable=SC2034
EXPECTED=-9,-12,-6.5
declare -gA READERS=(
  [keys/client-1.key]="fetool encrypt -k keys/client-1.key --label b x.csv -o out && decrypts b.key out b3.ct"
  [keys/client-1.key.state]="is_refused fetool encrypt -k keys/client-1.key --label a x.csv"
  [keys/master.key]="fetool keygen -k keys/master.key --label a --clients 1,3 -o out && decrypts out 1.ct 3.ct"
  [keys/master.key.state]="is_refused fetool keygen -k keys/master.key --label a"
  [a.key]="decrypts a.key 3.ct 1.ct"
  [1.ct]="decrypts a.key 3.ct 1.ct"
)
PARAMETER_READERS="a.key keys/master.key keys/client-1.key"
# Under another secret, what the state has on record is for other clients.
declare -gA OTHER_TAG=([keys/master.key]=$BYTES)

decrypts() {
  prints "$EXPECTED" fetool decrypt -k "$@"
}

scenario() {
  echo 1,-2,3.5 >x.csv
  fetool setup sum --clients 3 --length 3 --bound-x 10 --precision 0.5 -o keys
  fetool encrypt -k keys/client-1.key --label a x.csv -o 1.ct
  echo -10,-10,-10 | fetool encrypt -k keys/client-3.key --label a -o 3.ct
  echo -10,-10,-10 | fetool encrypt -k keys/client-3.key --label b -o b3.ct
  fetool keygen -k keys/master.key --label a --clients 1,3 -o a.key
  fetool keygen -k keys/master.key --label b --clients 1,3 -o b.key
}

last_step() {
  fetool decrypt -k a.key 3.ct 1.ct "$@"
}
