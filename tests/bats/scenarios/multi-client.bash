# shellcheck shell=bash disable=SC2034
EXPECTED=-36
declare -gA READERS=(
  [keys/client-1.key]="fetool keygen -k keys/client-1.key y.csv -o out && decrypts out -k 2.share 1.ct 2.ct"
  [keys/client-1.key.state]="is_refused fetool encrypt -k keys/client-1.key --label a <<<1,1"
  [2.share]="decrypts 1.share -k 2.share 2.ct 1.ct"
  [1.ct]="decrypts 1.share -k 2.share 2.ct 1.ct"
  [joining/client-1.key]=joins
  [home-2/client-2.pub]=joins
)
PARAMETER_READERS="2.share keys/client-1.key joining/client-1.key"
declare -gA UNDETECTABLE=(
  [joining/client-1.key]="swapped for client-key" # Exit 2, as leaving a group takes --force.
)

decrypts() {
  prints "$EXPECTED" fetool decrypt -k "$@"
}

joins() {
  fetool join -k joining/client-1.key home-2/client-2.pub &&
    fetool keygen -k joining/client-1.key y.csv -o share &&
    fetool encrypt -k joining/client-1.key --label a -o out <<<-1,-10 &&
    decrypts share -k home-2/share out home-2/ct
}

scenario() {
  local client
  echo 4,5,6,-3 >y.csv
  fetool setup multi-client --clients 2 --length 2 --bound-x 10 --bound-y 10 -o keys
  for client in 1 2; do
    fetool keygen -k "keys/client-$client.key" y.csv -o "$client.share"
    echo "-$client,-10" | fetool encrypt -k "keys/client-$client.key" --label a -o "$client.ct"
  done

  fetool setup multi-client --clients 2 --length 2 --bound-x 10 --bound-y 10 --client 1 -o joining
  fetool setup multi-client --clients 2 --length 2 --bound-x 10 --bound-y 10 --client 2 -o home-2
  fetool join -k home-2 joining/client-1.pub
  fetool keygen -k home-2 y.csv -o home-2/share
  fetool encrypt -k home-2 --label a -o home-2/ct <<<-2,-10
}

last_step() {
  fetool decrypt -k 1.share -k 2.share 2.ct 1.ct "$@"
}
