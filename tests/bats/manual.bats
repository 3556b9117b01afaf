#!/usr/bin/env bats
# The README's commands, the examples, and the links between the pages.
load common

@test "the README's commands do what it says, and the package that they make is whole" {
  [[ -e ${FETOOL%/*}/CPackConfig.cmake ]] || skip "this fetool is not in a build folder"
  ln -s "$EXAMPLES" examples
  ln -s "${FETOOL%/*}" build
  HOME=$PWD/home run -0 "$PROJECT/tests/install/run-readme" "$PROJECT/README.md"
  assert_line --partial "ran fetool match"
  assert_line --partial "ran fetool setup rlwe"
  assert [ -x home/.local/bin/fetool ]

  dpkg-deb --extract fetool_*.deb root
  for file in man/man1/fetool.1.gz man/man1/fetool-gallery-list.1.gz zsh/vendor-completions/_fetool \
    bash-completion/completions/fetool doc/fetool/docs/security.md doc/fetool/examples/alice.json \
    doc/fetool/CHANGELOG.md doc/fetool/examples/serve/fetool@.service doc/fetool/src/README.md; do
    assert [ -s "root/usr/share/$file" ]
  done
  assert_equal "$(root/usr/bin/fetool --version | cut -d ' ' -f 2)" "$(dpkg-deb --field fetool_*.deb Version)"
  needed=$(objdump -p root/usr/bin/fetool | awk '$1 == "NEEDED" { print "*/" $2 }')
  # It loads libzip only for a .npz.
  needed+=" */$(strings root/usr/bin/fetool | grep -x 'libzip\.so\.[0-9]*')"
  owners=$(xargs dpkg --search <<<"$needed" | grep ":$(dpkg --print-architecture):" | cut -d : -f 1 | sort -u)
  assert_equal "$(dpkg-deb --field fetool_*.deb Depends | sed 's/ ([^)]*)//g; s/, /\n/g' | sort)" "$owners"
}

@test "each example prints what it says" {
  run -0 "$PROJECT/tests/install/run-examples" "$EXAMPLES"
  for name in door-login airport-boarding encrypted-classifier joint-sum; do
    assert_line "ran $name.sh"
  done
}

@test "the example of a user's own regression test passes" {
  run -0 bats "$EXAMPLES/regression.bats"
  assert_line --index 0 1..4
}

@test "the README links every page and example" {
  cd "$PROJECT"
  for file in SECURITY.md docs/*.md examples/*.sh examples/*.py examples/*.bats; do
    grep -qF "]($file)" README.md || fail "README.md has no link to $file"
  done
}

@test "every link in the manual leads to a file and a heading" {
  cd "$PROJECT"
  count=0
  while IFS=: read -r page link; do
    link=${link#](} link=${link%)}
    file=${link%%#*}
    target=$(dirname "$page")/${file:-${page##*/}}
    [[ -e $target ]] || fail "$page: $link does not exist"
    if [[ $link == *#* ]]; then
      sed -n 's/^#\+ //p' "$target" | tr -cd '[:alnum:] _\n-' | tr 'A-Z ' 'a-z-' >"$BATS_TEST_TMPDIR/headings"
      grep -qxF -- "${link#*#}" "$BATS_TEST_TMPDIR/headings" || fail "$page: $link names no heading"
    fi
    count=$((count + 1))
  done < <(grep -oE '\]\([^):]+\)' -r --include='*.md' ./*.md docs src tests cmake examples)
  ((count > 50))
}

@test "the manual has at most 22,000 words" {
  words=$(cat "$PROJECT/README.md" "$PROJECT"/docs/*.md | wc -w)
  ((words <= 22000)) || fail "it has $words"
}
