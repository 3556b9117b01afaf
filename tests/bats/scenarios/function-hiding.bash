# shellcheck shell=bash disable=SC2034
EXPECTED=$'17\n-110'
declare -gA READERS=(
  [keys/master.key]="fetool encrypt -k keys/master.key x.csv -o out && decrypts y.key out"
  [y.key]="decrypts y.key x.ct"
  [x.ct]="decrypts y.key x.ct"
)
PARAMETER_READERS="y.key"
declare -gA UNDETECTABLE=(
  [y.key]=$ROWS
  [x.ct]=$ROWS
)

decrypts() {
  prints "$EXPECTED" fetool decrypt -k "$@"
}

scenario() {
  printf '2,-1,0,4\n-10,-10,-10,-10\n' >x.csv
  fetool setup function-hiding --length 4 --bound-x 10 --bound-y 10 -o keys
  echo 3,1,4,3 | fetool keygen -k keys -o y.key
  fetool encrypt -k keys x.csv -o x.ct
}

last_step() {
  fetool decrypt -k y.key x.ct "$@"
}
