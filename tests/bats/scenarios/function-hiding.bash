# shellcheck shell=bash disable=SC2034
EXPECTED=$'17\n-110'
READ_ALONE=keys/master.key
PRODUCTS="fetool decrypt -k y.key x.ct -o out"
declare -gA READERS=(
  [keys/master.key]="fetool encrypt -k keys/master.key x.csv -o out"
  [y.key]=$PRODUCTS
  [x.ct]=$PRODUCTS
)

scenario() {
  printf '2,-1,0,4\n-10,-10,-10,-10\n' >x.csv
  fetool setup function-hiding --length 4 --bound-x 10 --bound-y 10 -o keys
  echo 3,1,4,3 | fetool keygen -k keys -o y.key
  fetool encrypt -k keys x.csv -o x.ct
}

last_step() {
  fetool decrypt -k y.key x.ct "$@"
}
