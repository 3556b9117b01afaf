#!/usr/bin/env bats
# Weights meet values by position, so names that say otherwise are an error.
load common
load functions

table() {
  printf '%s\n' "${@:2}" >"$1.csv"
}

# Each makes a file called $1, from a table of the lines that follow.
key() {
  table "$@" && fetool keygen -k keys --reveal --force "$1.csv" -o "$1.key"
}

ciphertext() {
  table "$@" && fetool encrypt -k keys "$1.csv" -o "$1.ct"
}

@test "columns in another order are named in an error, in every scheme of one vector" {
  for scheme in rlwe paillier function-hiding; do
    keys_of "$scheme" keys --force --length 2 --bound-x 100000 --bound-y 10
    key model age,income 1,0
    key bare 1,0
    ciphertext same "Age,INCOME" 30,50000
    ciphertext swapped income,age 50000,30
    ciphertext plain 30,50000
    ciphertext other years,pay 30,50000
    assert_equal "$(fetool decrypt -k model.key same.ct plain.ct other.ct | xargs)" "30 30 30"
    refused 3 "swapped.ct: has 'income' as column 1, where model.key has the weight of 'age'" \
      fetool decrypt -k model.key same.ct swapped.ct
    assert_equal "$(fetool decrypt -k bare.key swapped.ct)" 50000
    refused 3 "swapped.ct: has the columns of same.ct in another order: its column 1 is column 2 there" \
      fetool decrypt -k bare.key same.ct swapped.ct
    key turned income,age 0,1
    assert_equal "$(fetool decrypt -k turned.key swapped.ct)" 30
    refused 3 "turned.key: has the weight of 'income' where model.key has that of 'age'" \
      fetool decrypt -k model.key -k turned.key plain.ct
    run -1 grep -aic income same.ct swapped.ct
  done
}

@test "the files of one command are compared, and any of them may bring the names" {
  keys_of rlwe keys --length 2 --bound-x 9 --bound-y 9
  key model age,income 1,0
  table swapped income,age 1,2
  table plain 1,2
  refused 3 "'income' before 'age'" fetool encrypt -k keys model.csv swapped.csv
  refused 3 "'income' before 'age'" fetool keygen -k keys --reveal model.csv swapped.csv
  fetool encrypt -k keys plain.csv swapped.csv -o x.ct
  refused 3 "'income' as column 1" fetool decrypt -k model.key x.ct
}

@test "a column that is shifted is out of place too, unless the names only count" {
  keys_of rlwe keys --length 3 --bound-x 9 --bound-y 9
  key model one,age,income 1,2,3
  ciphertext shifted age,income,unit 4,5,1
  refused 3 "'age' as column 1" fetool decrypt -k model.key shifted.ct
  key counted x1,x2,x3 1,2,3
  ciphertext from-zero x0,x1,x2 4,5,1
  fetool encrypt -k keys --columns 1-3 -o shuffled.ct <<<$'x2,x1,x3\n4,5,1'
  assert_equal "$(fetool decrypt -k counted.key from-zero.ct)" 17
  refused 3 "'x2' as column 1" fetool decrypt -k counted.key shuffled.ct
}

@test "a matrix names the entries by its diagonal" {
  keys_of quadratic keys --length 2 --bound-x 9 --bound-y 9
  key form 'age*age,age*pay,pay*age,pay*pay' 1,0,0,0
  ciphertext same age,pay 2,3
  ciphertext swapped pay,age 3,2
  assert_equal "$(fetool decrypt -k form.key same.ct)" 4
  refused 3 "'pay' as column 1" fetool decrypt -k form.key swapped.ct
  key letters a,b,c,d 1,0,0,0
  refused 3 "in another order" fetool decrypt -k letters.key same.ct swapped.ct
}

@test "clients are compared with the weights, and with each other unless the weights tell them apart" {
  # Encrypts 1,2 under the header $2 and 3,4 under the header $3, and weighs them under the header $1.
  round() {
    local label=$((++rounds))
    printf '%s\n1,0,0,1\n' "$1" >y.csv
    printf '%s\n1,2\n' "$2" | fetool encrypt -k keys/client-1.key --quiet --label "$label" --force -o 1.ct
    printf '%s\n3,4\n' "$3" | fetool encrypt -k keys/client-2.key --quiet --label "$label" --force -o 2.ct
    if [[ -e keys/master.key ]]; then
      fetool keygen -k keys --label "$label" y.csv --force -o y.key
    else
      for client in 1 2; do fetool keygen -k "keys/client-$client.key" y.csv; done >y.key
    fi
  }
  gives_five() {
    round "$@"
    assert_equal "$(fetool decrypt -k y.key 2.ct 1.ct)" 5
  }
  for scheme in paillier multi-client; do
    keys_of "$scheme" keys --force --clients 2 --length 2 --bound-x 9 --bound-y 9
    gives_five "" flu,mumps flu,mumps
    gives_five flu,mumps,flu.1,mumps.1 flu,mumps flu,mumps
    gives_five flu,mumps,mumps,flu flu,mumps mumps,flu
    gives_five "" age,pay town,age
    round "" flu,mumps mumps,flu
    refused 3 "2.ct: has the columns of 1.ct in another order" fetool decrypt -k y.key 2.ct 1.ct
    round flu,mumps,flu,mumps flu,mumps mumps,flu
    refused 3 "2.ct: has 'mumps' as column 1" fetool decrypt -k y.key 1.ct 2.ct
    round town,rent,age,pay age,pay town,rent
    refused 3 "1.ct: has 'age' as column 1, where y.key has the weight of 'town'" fetool decrypt -k y.key 1.ct 2.ct
  done
}

@test "the digests of a name differ between setups" {
  for name in a b; do
    keys_of rlwe "$name" --length 2 --bound-x 9 --bound-y 9
    printf 'age,income\n1,2\n' | fetool encrypt -k "$name" -o "$name.ct"
    # The list is the first chunk, and its digests follow its start of 32 bytes.
    header=$(od -An -tu8 -j 48 -N 8 "$name.ct")
    od -An -tx8 -j $(((64 + header + 24 + 63) / 64 * 64 + 32)) -N 16 "$name.ct" | xargs -n 1 >>digests
  done
  assert_equal "$(sort -u digests | wc -l)" 4
}
