// A random forest over binned features, scored on the rows that each tree never saw.

export const MAX_BINS = 32;

export interface Feature {
  /** By row, below MAX_BINS. */
  bins: Uint8Array;
  ordered: boolean;
}

export interface ForestScores {
  /** The share of the target's variance that the forest predicts; negative if it does worse than the mean. */
  explained: number;
  /** By feature: the rise in squared error when it is shuffled, as a share of the variance, and its standard error. */
  rises: { mean: number; error: number }[];
}

const MAX_SAMPLE = 1500;
const MAX_DEPTH = 10;

/** Rows go left if their bin's bit is set in `mask`. */
type Node = { value: number } | { feature: number; mask: number; left: Node; right: Node };

/** Mulberry32: the same sweep always gets the same ranking. */
export function seededRandom(seed: number): () => number {
  let state = seed;
  return () => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
}

const [counts, sums] = [new Int32Array(MAX_BINS), new Float64Array(MAX_BINS)];

function bestSplit({ bins, ordered }: Feature, target: Float64Array, rows: number[], total: number, leaf: number) {
  counts.fill(0);
  sums.fill(0);
  for (const row of rows) {
    counts[bins[row]]++;
    sums[bins[row]] += target[row];
  }
  const present: number[] = [];
  for (let bin = 0; bin < MAX_BINS; bin++) if (counts[bin]) present.push(bin);
  if (!ordered) present.sort((a, b) => sums[a] / counts[a] - sums[b] / counts[b]);
  const best = { gain: 0, mask: 0 };
  let [count, sum, mask] = [0, 0, 0];
  for (const bin of present) {
    count += counts[bin];
    sum += sums[bin];
    mask |= ordered ? (2 << bin) - 1 : 1 << bin;
    const rest = rows.length - count;
    if (count < leaf || rest < leaf) continue;
    const gain = sum ** 2 / count + (total - sum) ** 2 / rest - total ** 2 / rows.length;
    if (gain > best.gain) {
      best.gain = gain;
      best.mask = mask;
    }
  }
  return best;
}

function growTree(features: readonly Feature[], target: Float64Array, sample: number[], random: () => number): Node {
  const leaf = Math.max(1, Math.min(Math.floor(sample.length / 25), 8));
  const tried = Math.max(0.5, 3 / features.length);
  const grow = (rows: number[], depth: number): Node => {
    const total = rows.reduce((sum, row) => sum + target[row], 0);
    let best = { gain: 1e-12, mask: 0, feature: -1 };
    for (let feature = 0; depth < MAX_DEPTH && rows.length >= 2 * leaf && feature < features.length; feature++) {
      if (random() > tried) continue;
      const split = bestSplit(features[feature], target, rows, total, leaf);
      // The jitter breaks ties, so that columns that move together share the credit.
      const gain = split.gain * (1 + 1e-9 * random());
      if (gain > best.gain) best = { gain, mask: split.mask, feature };
    }
    const { feature, mask } = best;
    if (feature < 0) return { value: total / rows.length };
    const side = (bit: number) => rows.filter((row) => ((mask >>> features[feature].bins[row]) & 1) === bit);
    return { feature, mask, left: grow(side(1), depth + 1), right: grow(side(0), depth + 1) };
  };
  return grow(sample, 0);
}

/** Predicts a row, with one feature taken from a donor row. `asked` collects the features on the way. */
function predict(
  tree: Node,
  features: readonly Feature[],
  row: number,
  swapped: number,
  donor: number,
  asked?: Set<number>,
) {
  let node = tree;
  while ("feature" in node) {
    asked?.add(node.feature);
    const bin = features[node.feature].bins[node.feature === swapped ? donor : row];
    node = (node.mask >>> bin) & 1 ? node.left : node.right;
  }
  return node.value;
}

function meanAndError(values: number[]) {
  const mean = values.reduce((sum, value) => sum + value, 0) / values.length;
  const squares = values.reduce((sum, value) => sum + (value - mean) ** 2, 0);
  return { mean, error: Math.sqrt(squares / (values.length - 1) / values.length) };
}

/** Yields after each tree, so that the caller can let the page draw. */
export function* scoreFeatures(features: readonly Feature[], target: Float64Array): Generator<void, ForestScores> {
  const random = seededRandom(1);
  const size = target.length;
  const anyRow = () => Math.floor(random() * size);
  const [tests, predictions] = [new Int32Array(size), new Float64Array(size)];
  const rises = features.map(() => new Float64Array(size));
  const asked = new Set<number>();
  for (let trees = size > 500 ? 48 : 200; trees > 0; trees--) {
    const sample = Array.from({ length: Math.min(size, MAX_SAMPLE) }, anyRow);
    const [tree, seen] = [growTree(features, target, sample, random), new Set(sample)];
    for (let row = 0; row < size; row++) {
      if (seen.has(row) || random() > MAX_SAMPLE / size) continue;
      asked.clear();
      const predicted = predict(tree, features, row, -1, row, asked);
      tests[row]++;
      predictions[row] += predicted;
      for (const feature of asked) {
        const shuffled = predict(tree, features, row, feature, anyRow());
        rises[feature][row] += (shuffled - target[row]) ** 2 - (predicted - target[row]) ** 2;
      }
    }
    yield;
  }
  const tested = [...target.keys()].filter((row) => tests[row] > 0);
  const meanOf = (value: (row: number) => number) => meanAndError(tested.map(value));
  const centre = meanOf((row) => target[row]).mean;
  const variance = meanOf((row) => (target[row] - centre) ** 2).mean;
  return {
    explained: 1 - meanOf((row) => (predictions[row] / tests[row] - target[row]) ** 2).mean / variance,
    rises: rises.map((rise) => meanOf((row) => rise[row] / tests[row] / variance)),
  };
}
