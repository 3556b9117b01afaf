# shellcheck shell=bash disable=SC2034
EXPECTED=$'12\n-150'
READ_ALONE="keys/public.key keys/master.key"
declare -gA READERS=(
  [keys/public.key]="fetool encrypt -k keys/public.key x.csv -o out"
  [keys/master.key]="fetool keygen -k keys/master.key y.csv -o out"
  [y.key]="fetool decrypt -k y.key x.ct -o out"
  [x.ct]="fetool decrypt -k y.key x.ct -o out"
)

scenario() {
  printf '1,-2,3,0\n-10,-10,-10,0\n' >x.csv
  echo 4,5,6,7 >y.csv
  fetool setup rlwe --length 4 --bound-x 10 --bound-y 10 -o keys
  fetool encrypt -k keys/public.key x.csv -o x.ct
  fetool keygen -k keys/master.key y.csv -o y.key
}

last_step() {
  fetool decrypt -k y.key x.ct "$@"
}
