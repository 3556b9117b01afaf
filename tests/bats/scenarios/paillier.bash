# shellcheck shell=bash disable=SC2034
EXPECTED=-38
READ_ALONE="keys/client-1.key keys/master.key"
SUM="fetool decrypt -k y.key 2.ct 1.ct -o out"
declare -gA READERS=(
  [keys/client-1.key]="fetool encrypt -k keys/client-1.key --label b x.csv -o out"
  [keys/master.key]="fetool keygen -k keys/master.key --label a y.csv -o out"
  [y.key]=$SUM
  [1.ct]=$SUM
)

scenario() {
  echo 1,-2,3 >x.csv
  echo 4,5,6,1,2,2 >y.csv
  fetool setup paillier --params 2048 --clients 2 --length 3 --bound-x 10 --bound-y 10 -o keys
  fetool encrypt -k keys/client-1.key --label a x.csv -o 1.ct
  echo -10,-10,-10 | fetool encrypt -k keys/client-2.key --label a -o 2.ct
  fetool keygen -k keys/master.key --label a y.csv -o y.key
}

last_step() {
  fetool decrypt -k y.key 2.ct 1.ct "$@"
}
