#!/usr/bin/env bats
# Tables: setup --like, models by name, and what decrypt prints. awk gives the plain results.
load common
load functions

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  # The largest values lie just past a step of the ranges, which is the worst case for the error.
  printf '%s\n' id,age,income,ratio,late ann,12.51,50001,0.1251,1 bob,9,-42000.77,0.013,0 >sample.csv
  printf '%s\n' late,Ratio,id,income,age 0,0.123457,cy,73456.78,21.3 '1,-0.99,"Dee, ""D""",-499999,99.9' >data.csv
  printf '%s\n' class,income,intercept,age,late,ratio low,1.23456e-5,-0.75,-0.0312345,0.456789,3.14159 \
    high,-7.654321e20,1e25,1.111111e24,0,-2.22222e25 tiny,1e-85,0,3.3333e-81,-7.7777e-80,1e-99 >model.csv
}

# Checks the results on standard input against sums of products, to 1e-4 of Σ |weight| × largest value.
within_the_bound() {
  awk -F , -v intercept_counts="${1:-0}" 'function abs(v) { return v < 0 ? -v : v }
    BEGIN { split("73456.78 1 21.3 0 0.123457 -499999 1 99.9 1 -0.99", x, " ")
            split("50001 " intercept_counts " 12.51 1 0.1251", most, " ") }
    NR == FNR { for (j = 1; j <= 5; j++) w[FNR - 1, j] = $(j + 1); next }
    { for (k = 1; k <= NF; k++) {
        plain = size = 0
        for (j = 1; j <= 5; j++) { plain += w[k, j] * x[5 * FNR - 5 + j]; size += abs(w[k, j]) * most[j] }
        if (abs($k - plain) > 1e-4 * size) { print "row " FNR ", key " k ": " $k " for " plain; exit 1 }
        checked++ } }
    END { exit checked != 6 }' model.csv -
}

@test "columns meet by name, and results are within the stated error" {
  local scheme
  for scheme in rlwe paillier function-hiding; do
    keys_of "$scheme" "$scheme" --like sample.csv
    fetool keygen -k "$scheme" --quiet model.csv -o "$scheme.key"
    fetool encrypt -k "$scheme" data.csv | fetool decrypt -k "$scheme.key" >results
    within_the_bound "$([[ $scheme == function-hiding ]] && echo 1)" <results
  done
  assert_equal "$(fetool inspect --json rlwe.key | jq -c '.params | [.columns, .ranges]')" \
    '[["age","income","ratio","late"],[100,500000,1,5]]'

  run -0 fetool keygen -k rlwe -o low.key < <(head -n 2 model.csv)
  local stated=${output#*result is }
  fetool encrypt -k rlwe data.csv | fetool decrypt -k low.key | head -n 1 |
    awk -v most="${stated%%:*}" '{ off = $1 - (73456.78 * 1.23456e-5 - 0.75 - 21.3 * 0.0312345 + 0.123457 * 3.14159)
      exit !(off < most && -off < most && most < 3e-4) }'
}

@test "a model may be a column, JSON, or numbers in the sample's order" {
  keys_of rlwe keys --like sample.csv
  fetool encrypt -k keys -o x.ct <<<'{"late": 1, "ratio": 0.5, "income": 1000, "age": 30}'
  local model
  for model in $',0\nlate,4\nintercept,-0.5\nage,1\nratio,3\nincome,0.002' \
    $'feature,coef\nconst,-0.5\nage,1\nincome,0.002\nratio,3\nlate,4' \
    '{"intercept": -0.5, "ratio": 3, "late": 4, "age": 1, "income": 0.002}'; do
    fetool keygen -k keys --quiet --force -o y.key <<<"$model"
    assert_equal "$(fetool decrypt -k y.key x.ct)" 37
  done
  fetool keygen -k keys --quiet --force -o y.key <<<1,0.002,3,4
  assert_equal "$(fetool encrypt -k keys <<<30,1000,0.5,1 | fetool decrypt -k y.key)" 37.5
}

@test "a column that is missing, unknown, doubled or out of range is named" {
  keys_of rlwe keys --like sample.csv
  refused 3 "outside the range of the column 'ratio'" fetool encrypt -k keys -o out <<<$'ratio,age,income,late\n1.001,1,1,1'
  refused 3 "no column called 'income'" fetool encrypt -k keys -o out <<<$'ratio,age,salary,late\n1,1,1,1'
  refused 3 "names 'age' twice" fetool encrypt -k keys -o out <<<$'ratio,age,income,late,age\n1,1,1,1,1'
  refused 3 "no weight for 'late'" fetool keygen -k keys -o out <<<$'ratio,age,income\n1,1,1'
  refused 3 "a weight for 'intercpet'" fetool keygen -k keys -o out <<<$'ratio,age,income,late,intercpet\n1,1,1,1,1'
  run -0 fetool encrypt -k keys -o x.ct <<<$'ratio,age,outcome,income,late\n1,1,7,1,1'
  assert_output --partial "left out 'outcome'"
  refused 2 "leave out --bound-x" fetool setup rlwe --like sample.csv --bound-x 5 -o out
  refused 2 "does not apply" fetool setup quadratic --like sample.csv -o out
  (seq -s , -f c%g 120 && seq -s , 120) >wide.csv
  refused 2 "the discrete logarithm allows 104" fetool setup function-hiding --like wide.csv -o out
}

@test "names, ids, the best result, and arrays" {
  keys_of rlwe keys --like sample.csv
  fetool keygen -k keys --quiet -o y.key <<<$'class,age,income,ratio,late,intercept\n0,1,0,0,0,-30\n1,0,0,0,-2,-1'
  fetool encrypt -k keys --keep-ids data.csv -o ids.ct
  fetool encrypt -k keys data.csv -o bare.ct
  run -1 grep -a Dee bare.ct
  assert_equal "$(fetool decrypt -k y.key --names ids.ct)" $'id,0,1\ncy,-8.7,-1\n"Dee, ""D""",69.9,-3'
  assert_equal "$(fetool decrypt -k y.key --names bare.ct)" $'0,1\n-8.7,-1\n69.9,-3'
  assert_equal "$(fetool decrypt -k y.key --best ids.ct bare.ct | xargs)" "1 0 1 0"
  assert_equal "$(fetool decrypt -k y.key --names --best --json ids.ct | head -n 1)" '{"row":0,"id":"cy","best":"1"}'
  assert_equal "$(fetool decrypt -k y.key --names --json ids.ct | head -n 1)" \
    '{"row":0,"id":"cy","names":["0","1"],"results":[-8.7,-1]}'
  fetool decrypt -k y.key --format npy ids.ct -o out.npy
  assert_equal "$(npy_to_csv out.npy f8 2)" $'-8.7,-1\n69.9,-3'
  grep -qa "'shape': (2, 2)" out.npy
  refused 3 "bare.ct: has no ids" fetool decrypt -k y.key --names ids.ct bare.ct
  refused 3 "would be called '0'" fetool decrypt -k y.key -k y.key --best ids.ct
  refused 3 "as a formula" fetool encrypt -k keys --keep-ids -o out <<<$'id,age,income,ratio,late\n=1+1,1,1,1,1'
  refused 3 "has no id" fetool encrypt -k keys --keep-ids -o out <<<1,1,1,1
}

@test "names and ids need no table, and a hiding key shows neither unasked" {
  local scheme
  printf '%s\n' name,a,b,c first,1,0,0 second,0,-1,0 >y.csv
  for scheme in paillier function-hiding; do
    keys_of "$scheme" "$scheme" --length 3 --bound-x 9 --bound-y 9
    fetool keygen -k "$scheme" y.csv -o "$scheme.key"
    fetool encrypt -k "$scheme" --keep-ids -o "$scheme.ct" <<<$'id,a,b,c\nann,3,-4,5'
  done
  assert_equal "$(fetool decrypt -k paillier.key --names paillier.ct)" $'id,first,second\nann,3,4'
  assert_equal "$(fetool decrypt -k function-hiding.key --names function-hiding.ct)" $'id,result_1,result_2\nann,3,4'
  fetool decrypt -k paillier.key --format npy paillier.ct -o out.npy
  assert_equal "$(npy_to_csv out.npy d8 2)" 3,4
}

@test "clients share a table, with weights for all or for each" {
  local scheme client
  printf '%s\n' flu,cost 40,900.5 >sample.csv
  printf '%s\n' flu,cost,intercept 1,0.5,100 >all.csv
  printf '%s\n' flu@1,cost@1,flu@2,cost@2,flu@3,cost@3 1,0,0,0,-2,0 >each.csv
  for scheme in paillier multi-client; do
    keys_of "$scheme" "$scheme" --like sample.csv --clients 3
    mkdir "$scheme-"{all,each,round}
    for client in 1 2 3; do
      fetool encrypt -k "$scheme/client-$client.key" --label r --quiet -o "$scheme-round/$client.ct" <<<$'cost,flu\n'"${client}00.5,$client"
    done
  done
  for model in all each; do
    fetool keygen -k paillier --label r --quiet "$model.csv" -o "paillier-$model/y.key"
    for client in 1 2 3; do
      fetool keygen -k "multi-client/client-$client.key" --quiet "$model.csv" -o "multi-client-$model/$client.share"
    done
  done
  for scheme in paillier multi-client; do
    assert_equal "$(fetool decrypt -k "$scheme-all" "$scheme-round")" 406.75
    assert_equal "$(fetool decrypt -k "$scheme-each" "$scheme-round"/[13].ct)" -5
  done
}

@test "neither an intercept nor a constant column hides a leak from the guard" {
  (echo const,a,b && seq 10 | awk '{ print "1," $1 "," $1 * $1 }') >ones.csv
  keys_of rlwe keys --like ones.csv
  fetool keygen -k keys --quiet -o 1.key <<<$'const,a,b,intercept\n0,1,0,5\n0,1,0,-9'
  refused 5 "give the whole vector away" fetool keygen -k keys -o out <<<$'const,a,b\n3,0,1'
  refused 3 "'const' is a column of ones" fetool encrypt -k keys -o out <<<$'const,a,b\n2,1,1'
  keys_of rlwe one-clinic --like <(cut -d , -f 1,2 ones.csv | sed s/const/clinic/)
  refused 5 "give the whole vector away" fetool keygen -k one-clinic -o out <<<$'clinic,a\n1,0\n0,1'
  keys_of multi-client group --like ones.csv --clients 2
  refused 5 "client 1's values alone" fetool keygen -k group/client-1.key -o out \
    <<<$'const@1,a@1,b@1,const@2,a@2,b@2\n0,1,0,1,0,0'
}

@test "a key or a ciphertext that has lost a note is refused" {
  mkdir own
  keys_of rlwe keys --like sample.csv
  fetool keygen -k keys --quiet model.csv -o own/y.key
  fetool encrypt -k keys --keep-ids data.csv -o own/x.ct
  for file in y.key x.ct; do
    for change in dropped repeated; do
      fetool_rewrite copy own forged "forged: chunk 1 $change" "$file"
      refused 3 "$file: damaged" fetool decrypt -k forged/y.key forged/x.ct
    done
  done
}
