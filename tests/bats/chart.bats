#!/usr/bin/env bats
load common

# A page whose table has these rows, between two tables that are not to be drawn.
page() {
  printf '%s\n' '| a | b |' '## Against the peers' '' \
    "| Work | Peer | Peer's time | fetool | Faster by |" \
    '|---|---|---|---|---|' "$@" '' '| c | d |' >page.md
}

@test "bars start at 1× and grow with the logarithm of the ratio" {
  page '| a | p | 1 s | 1 ms | 1,000× |' '| b | p | 1 s | 100 ms | 10× |' '| c | p | 1 s | 10 s | 0.1× |'
  "$PROJECT/scripts/chart" page.md speed.svg
  # Four decades share the 480 points from 320 to 800.
  run sed -nE 's/<rect class="bar" x="([^"]*)".* width="([^"]*)".*/\1 \2/p' speed.svg
  assert_equal "${lines[*]}" "440.0 360.0 440.0 120.0 320.0 120.0"
}

@test "names stay text in the chart" {
  page '| <b> & c | p | 1 s | 1 s | 1× |'
  "$PROJECT/scripts/chart" page.md speed.svg
  grep -qF '>&lt;b&gt; &amp; c</text>' speed.svg
}

@test "a table that cannot be drawn leaves the old chart" {
  echo old >speed.svg
  page '| a | p | 1 s | 1 s | 1,5× |'
  refused 1 'line 6: "1,5×" is not a ratio' "$PROJECT/scripts/chart" page.md speed.svg
  page '| a | p | 2× |'
  refused 1 "5 columns" "$PROJECT/scripts/chart" page.md speed.svg
  page
  refused 1 "no table" "$PROJECT/scripts/chart" page.md speed.svg
  assert_equal "$(<speed.svg)" old
}
