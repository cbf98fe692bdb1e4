#!/usr/bin/env bash
# Sets each constant of src/error_bounds.rs to zero in turn. Some test must then fail.
# Arguments such as SHEAR_WEIGHT_BOUND choose among them.
set -euo pipefail
cd "$(dirname "$0")/.."
copy=$PWD/target/zero-bounds
mkdir -p "$copy"
rm -rf "$copy/src" "$copy/tests"
git ls-files -z | xargs -0 tar cf - | tar xf - -C "$copy"
cd "$copy"

# Each bound, with the tests of the page that it stands under. The unit tests come after those.
list=$(awk -v tests="rays scenes" '
  /^\/\/ docs\// { tests = $2; gsub(/docs\/|\.md/, "", tests) }
  /^pub\(crate\) const/ { sub(/:/, "", $3); print $3, tests }' src/error_bounds.rs)

# In the copy each is a function that KOUSA_ZERO can switch off, so that one build serves for all.
NAMES=$(cut -d' ' -f1 <<<"$list" | grep -vx U | paste -sd'|')
export NAMES
grep -rl "use crate::error_bounds" src | xargs perl -0pi -e '
  s/pub\(crate\) const ($ENV{NAMES}): (\w+) =(.*?);/pub(crate) fn $1() -> $2 { static ZERO: std::sync::OnceLock<bool> =
    std::sync::OnceLock::new(); if *ZERO.get_or_init(|| is_zero(c"$1")) { 0.0 } else { $3 } }/gs;
  s/(^\s*(?:pub\S* )?use [^;]*;|fn \w+\(|c"\w+"|\/\/[^\n]*)|\b($ENV{NAMES})\b/$1 \/\/ "$2()"/gme' src/error_bounds.rs
cat >>src/error_bounds.rs <<'RUST'
#[allow(unsafe_code)]
fn is_zero(name: &std::ffi::CStr) -> bool {
    // SAFETY: no test changes the environment.
    let chosen = unsafe { libc::getenv(c"KOUSA_ZERO".as_ptr()).as_ref() };
    chosen.is_some_and(|chosen| name == unsafe { std::ffi::CStr::from_ptr(chosen) })
}
RUST
sed -i '1i #![allow(non_snake_case)]' src/lib.rs

# The bounds that were asked for, and the tests that they need.
list=$(awk -v asked=" $* " '$1 != "U" && (asked == "  " || index(asked, " " $1 " "))' <<<"$list")
[[ -n $list ]] || { echo "no such bound: $*" >&2 && exit 2; }
mapfile -t targets < <(cut -d' ' -f2- <<<"$list" | tr ' ' '\n' | sort -u)
cargo test --locked --no-run --lib "${targets[@]/#/--test=}"

# Prints the first test that fails, if any does.
first_failure() {
  local log=target/$1.log named=("${@:2}") test
  for test in "${named[@]/#/--test=}" --lib; do
    KOUSA_ZERO=$1 cargo test --locked "$test" -- --skip every_path 2>&1 | tee "$log" |
      grep -m1 -oP '^test \K\S+(?= \.\.\. FAILED)|signal: .*' && return
    grep -q '^test result: ok' "$log" || { echo "$test did not finish" && return; }
  done
}

set +o pipefail
failure=$(first_failure NOTHING "${targets[@]}")
[[ -z $failure ]] || { echo "$failure fails with every bound in place" >&2 && exit 2; }
unnoticed=0
while read -r name tests; do
  # shellcheck disable=SC2086
  failure=$(first_failure "$name" $tests)
  echo "$name: ${failure:-NO TEST FAILS}"
  [[ -n $failure ]] || unnoticed=1
done <<<"$list"
exit $unnoticed
