# shellcheck shell=bash disable=SC2034
EXPECTED=$'0\tmatch\talice'
READ_ALONE="site/gate/party.key"
declare -gA READERS=(
  [faces.msg]="fetool enroll -k site/server faces.msg"
  [pool.msg]="fetool keygen -k site/holder-1 pool.msg"
  [p.msg]="fetool evaluate -k site/server p.msg -o out"
  [s.msg]="fetool share -k site/holder-1 s.msg -o out"
  [site/holder-0/party.key]="fetool gallery rekey -k site/holder-0 old.msg -o out"
  [m1.msg]="fetool share -k site/holder-0 m0.msg m1.msg -o out"
  [r0.msg]="fetool match -k site/gate r0.msg r1.msg"
  [site/gate/party.key]="fetool encrypt -k site/gate -o out <<<1,2,3,5"
  [keys.msg]="fetool gallery rekey -k site/server keys.msg -o out"
  [old.msg]="fetool gallery rekey -k site/holder-0 old.msg -o out"
)

scenario() {
  local holder
  fetool setup monchi --length 4 --threshold 0.9 -o site
  printf 'id,a,b,c,d\nalice,1,2,3,4\nbob,4,-3,2,-1\n' | fetool enroll -k site/enroller -o faces.msg
  fetool enroll -k site/server faces.msg
  fetool keygen -k site/dealer --searches 1 --gallery-size 2 -o pool.msg
  fetool encrypt -k site/gate -o p.msg <<<1,2,3,5
  fetool evaluate -k site/server p.msg -o s.msg
  for holder in 0 1; do
    fetool keygen -k "site/holder-$holder" pool.msg
    fetool share -k "site/holder-$holder" s.msg -o "m$holder.msg"
  done
  fetool share -k site/holder-0 m0.msg m1.msg -o r0.msg
  fetool gallery rekey -k site/dealer -o keys.msg
  fetool gallery rekey -k site/server keys.msg -o old.msg
  fetool share -k site/holder-1 m0.msg m1.msg -o r1.msg
}

last_step() {
  [[ $(fetool match -k site "$@" <<<1,2,3,5) == "$EXPECTED" ]] || return
  fetool match -k site/gate r0.msg r1.msg "$@"
}
