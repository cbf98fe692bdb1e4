#!/usr/bin/env bash
# Sets each error bound of the ray code to zero in turn, in a copy. The tests must then fail.
# Arguments such as packet/filter.rs:DOT_BOUND choose the bounds. Each takes a minute or two.
set -euo pipefail
cd "$(dirname "$0")/.."
copy=$PWD/target/zero-bounds
mkdir -p "$copy"
git ls-files -z | xargs -0 tar cf - | tar xf - -C "$copy"
cd "$copy"

bounds=("$@")
(($#)) || bounds=(
  packet/filter.rs:WEIGHT_BOUND packet/filter.rs:DOT_BOUND packet/pencil.rs:PLANE_BOUND packet/sweep.rs:SHEAR_BOUND
  exact/estimate.rs:ESTIMATE_BOUND exact/estimate.rs:MOVED_BOUND real.rs:UNDERFLOW
  bvh/aabb.rs:ROUNDING_PAD bvh/trace/slab.rs:ROUNDING_PAD trace/instance.rs:TRANSFORM_BOUND
)
unnoticed=0
for bound in "${bounds[@]}"; do
  file=src/${bound%:*} name=${bound#*:}
  sed -E -i.whole "s/(const $name: f(32|64) = ).*;/\10.0;/" "$file"
  if cmp -s "$file" "$file.whole"; then echo "$file has no $name" >&2 && exit 2; fi
  cargo test --test rays --test scenes --no-run 2>build.log
  if cargo test --test rays --test scenes -- --skip every_path >tests.log 2>&1; then
    echo "$name: NO TEST FAILS"
    unnoticed=1
  else
    echo "$name: $(grep -c '\.\.\. FAILED$' tests.log) tests fail"
  fi
  cat "$file.whole" >"$file"
done
exit $unnoticed
