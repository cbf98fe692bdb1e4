#!/usr/bin/env bash
# Sets each error bound of the ray code to zero in turn, in a copy. The tests must then fail.
set -euo pipefail
cd "$(dirname "$0")/.."
copy=$PWD/target/zero-bounds
mkdir -p "$copy"
git ls-files -z | xargs -0 tar cf - | tar xf - -C "$copy"
cd "$copy"

bounds=(
  packet/filter.rs:WEIGHT_BOUND packet/filter.rs:DOT_BOUND
  packet/sweep.rs:DISTANCE_BOUND packet/layout.rs:RADIUS_SLACK
  exact/space.rs:ESTIMATE_BOUND real.rs:UNDERFLOW
  mesh/slabs.rs:ROUNDING_PAD mesh/slabs.rs:DRIFT_PAD mesh/slabs.rs:LEAST_PAD
)
unnoticed=0
for bound in "${bounds[@]}"; do
  file=src/${bound%:*} name=${bound#*:}
  sed -E -i.whole "s/(const $name: f(32|64) = ).*;/\10.0;/" "$file"
  if cmp -s "$file" "$file.whole"; then echo "$file has no $name" >&2 && exit 2; fi
  tests=hard_cases
  if [[ $file == src/mesh/* ]]; then tests=tree::; fi
  cargo test --test rays --no-run 2>build.log
  if cargo test --test rays $tests >tests.log 2>&1; then
    echo "$name: NO TEST FAILS"
    unnoticed=1
  else
    echo "$name: $(grep -c '\.\.\. FAILED$' tests.log) tests fail"
  fi
  cat "$file.whole" >"$file"
done
exit $unnoticed
