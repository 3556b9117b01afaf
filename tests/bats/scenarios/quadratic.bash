# shellcheck shell=bash disable=SC2034
EXPECTED=$'20\n-64'
READ_ALONE="keys/public.key keys/master.key"
FORMS="fetool decrypt -k f.key x.ct -o out"
declare -gA READERS=(
  [f.key]=$FORMS
  [x.ct]=$FORMS
  [keys/master.key]="fetool keygen -k keys/master.key f.csv -o out"
  [keys/public.key]="fetool encrypt -k keys/public.key x.csv -o out"
)

scenario() {
  echo 1,2,0,0,-1,0,0,0,3 >f.csv
  printf '1,-2,3\n0,8,0\n' >x.csv
  fetool setup quadratic --length 3 --bound-x 10 --bound-y 10 -o keys
  fetool keygen -k keys f.csv -o f.key
  fetool encrypt -k keys x.csv -o x.ct
}

last_step() {
  fetool decrypt -k f.key x.ct "$@"
}
