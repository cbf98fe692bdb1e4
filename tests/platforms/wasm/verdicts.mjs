// node verdicts.mjs kousa.wasm: the library's verdicts on hard rays, against integer arithmetic.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';

const ROUNDS = 40, TRIANGLES = 32, RAYS = 100;
const OK = 0, NO_ID = 0xffffffff;

// With no imports to offer, this also checks that the module needs none.
const kousa = (await WebAssembly.instantiate(readFileSync(process.argv[2]), {})).instance.exports;

// The host's memory is pages of its own. Views are made anew each time, since growth detaches them.
const PAGE = 1 << 16;
const base = kousa.memory.grow(1) * PAGE;
let next = base;
const view = (Type, at, count) => new Type(kousa.memory.buffer, at, count);
const word = (at) => view(Uint32Array, at, 1)[0];

function reserve(bytes) {
  const at = next;
  next += Math.ceil(bytes / 64) * 64;
  assert(next <= base + PAGE);
  return at;
}

function store(Type, numbers, spareBytes = 0) {
  const at = reserve(numbers.length * Type.BYTES_PER_ELEMENT + spareBytes);
  view(Type, at, numbers.length).set(numbers.map(Number));
  return at;
}

function text(at) {
  const bytes = view(Uint8Array, at);
  return new TextDecoder().decode(bytes.subarray(0, bytes.indexOf(0)));
}

let seed = 5;
function below(count) {
  seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0;
  return BigInt(Math.floor((seed / 2 ** 32) * count));
}

// On a coarse, skewed lattice or one unit off it, so that many rays graze an edge. Differences fit a float.
function nextPoint() {
  const [i, j, k] = [below(3), below(3), below(3)], nudge = BigInt(below(8) === 0n);
  return [1200007n * i + 99991n * j + nudge, 1000003n * j - 210011n * k, 1100009n * k + 330017n * i];
}

const minus = (a, b) => a.map((x, axis) => x - b[axis]);
const volume = (a, b, c) =>
  a[0] * (b[1] * c[2] - b[2] * c[1]) + a[1] * (b[2] * c[0] - b[0] * c[2]) + a[2] * (b[0] * c[1] - b[1] * c[0]);

// Where a closed segment meets a closed triangle that is not parallel to it, at t = part / whole, or null.
function meeting(origin, direction, corners) {
  const [a, b, c] = corners.map((corner) => minus(corner, origin));
  const sides = [volume(direction, a, b), volume(direction, b, c), volume(direction, c, a)];
  const sum = sides[0] + sides[1] + sides[2], sign = sum < 0n ? -1n : 1n;
  const part = sign * volume(a, b, c), whole = sign * sum;
  if (whole === 0n || sides.some((side) => sign * side < 0n) || part < 0n || part > whole) return null;
  return { part, whole, grazes: sides.includes(0n) };
}

// Each precision's arrays, the suffix of its calls, its packets, and the size of its hit and place of the id.
const PRECISIONS = [
  { Type: Float32Array, suffix: '', make: 'new_with', packet: '8', lanes: 8, hitBytes: 32, idAt: 12 },
  { Type: Float64Array, suffix: '_d', make: 'new_d', packet: '4d', lanes: 4, hitBytes: 64, idAt: 24 },
];

function check({ Type, suffix, make, packet, lanes, hitBytes, idAt }, triangles, rays) {
  view(Uint8Array, base, PAGE).fill(0);
  next = base;
  const call = (name, ...rest) => kousa[`kousa_mesh_${name}${suffix}`](mesh, ...rest);
  const input = store(Uint32Array, [store(Type, triangles.flat(2)), 3 * TRIANGLES, 0, 0, TRIANGLES, 0]);
  const handle = reserve(4), packetCount = TRIANGLES / lanes, packets = reserve(640 * packetCount);
  assert.equal(kousa[`kousa_mesh_${make}`](input, 0, handle), OK);
  assert.equal(kousa[`kousa_pack${packet}`](input, packets, packetCount), OK);
  const mesh = word(handle);

  // Eight numbers, and then four words of options, which stay zero.
  const rayBytes = 8 * Type.BYTES_PER_ELEMENT + 16, batch = reserve(RAYS * rayBytes);
  rays.forEach(({ origin, direction }, i) =>
    view(Type, batch + i * rayBytes, 8).set([...origin, 0, ...direction, 1].map(Number)));
  const batchHits = reserve(RAYS * hitBytes), occluded = reserve(RAYS), hits = reserve(TRIANGLES * hitBytes);
  call('intersect_many', batch, RAYS, batchHits);
  call('occluded_many', batch, RAYS, occluded);

  const ids = (count) => Array.from({ length: count }, (_, i) => word(hits + i * hitBytes + idAt));
  rays.forEach(({ wanted }, i) => {
    const ray = batch + i * rayBytes, any = Number(wanted.length > 0);
    assert.deepEqual(ids(kousa[`kousa_intersect_all${packet}`](packets, packetCount, ray, hits, TRIANGLES)), wanted);
    assert.deepEqual(ids(call('intersect_all', ray, hits, TRIANGLES)), wanted);
    assert.deepEqual(ids(call('intersect', ray, hits)), wanted.slice(0, 1));
    assert.equal(call('occluded', ray), any);
    assert.equal(word(batchHits + i * hitBytes + idAt), wanted[0] ?? NO_ID);
    assert.equal(view(Uint8Array, occluded, RAYS)[i], any);
  });
  kousa.kousa_mesh_free(mesh);
}

assert.equal(text(kousa.kousa_isa()), 'simd128');
let hitCount = 0, grazeCount = 0;
for (let round = 0; round < ROUNDS; ++round) {
  const triangles = Array.from({ length: TRIANGLES }, () => [nextPoint(), nextPoint(), nextPoint()]);
  const rays = Array.from({ length: RAYS }, () => {
    const origin = nextPoint(), direction = minus(nextPoint(), origin);
    const met = triangles.map((corners, id) => ({ id, ...meeting(origin, direction, corners) }))
      .filter(({ whole }) => whole)
      .sort((p, q) => Number(p.part * q.whole - q.part * p.whole) || p.id - q.id);
    hitCount += met.length;
    grazeCount += met.filter(({ grazes }) => grazes).length;
    return { origin, direction, wanted: met.map(({ id }) => id) };
  });
  for (const precision of PRECISIONS) check(precision, triangles, rays);
}
assert(hitCount > ROUNDS * RAYS && grazeCount > hitCount / 4);

assert.notEqual(kousa.kousa_mesh_new(0, 0), OK);
assert.match(text(kousa.kousa_last_error()), /NULL/i);
console.log(`${ROUNDS * RAYS} rays passed on simd128: ${hitCount} hits, of which ${grazeCount} graze an edge`);
