# shellcheck shell=bash disable=SC2034
EXPECTED=-38
declare -gA READERS=(
  [keys/client-1.key]="fetool encrypt -k keys/client-1.key --label b x.csv -o out && decrypts b.key out b2.ct"
  [keys/client-1.key.state]="is_refused fetool encrypt -k keys/client-1.key --label a x.csv"
  [keys/master.key]="fetool keygen -k keys/master.key --label a y.csv -o out && decrypts out 1.ct 2.ct"
  [y.key]="decrypts y.key 2.ct 1.ct"
  [1.ct]="decrypts y.key 2.ct 1.ct"
  [alone/public.key]="fetool encrypt -k alone/public.key x.csv -o out && decrypts alone/y.key out"
  [alone/x.ct]="decrypts alone/y.key alone/x.ct"
)
PARAMETER_READERS="y.key keys/master.key keys/client-1.key"
declare -gA UNDETECTABLE=(
  [y.key]=$ROWS
  [alone/x.ct]=$ROWS
)

decrypts() {
  prints "$EXPECTED" fetool decrypt -k "$@"
}

scenario() {
  echo 1,-2,3 >x.csv
  echo 4,5,6,1,2,2 >y.csv
  fetool setup paillier --params 2048 --clients 2 --length 3 --bound-x 10 --bound-y 10 -o keys
  fetool encrypt -k keys/client-1.key --label a x.csv -o 1.ct
  echo -10,-10,-10 | fetool encrypt -k keys/client-2.key --label a -o 2.ct
  fetool keygen -k keys/master.key --label a y.csv -o y.key
  echo -10,-10,-10 | fetool encrypt -k keys/client-2.key --label b -o b2.ct
  fetool keygen -k keys/master.key --label b y.csv -o b.key

  fetool setup paillier --params 2048 --length 3 --bound-x 10 --bound-y 10 -o alone
  fetool encrypt -k alone x.csv -o alone/x.ct
  echo 2,5,-10 | fetool keygen -k alone -o alone/y.key
}

last_step() {
  fetool decrypt -k y.key 2.ct 1.ct "$@"
}
