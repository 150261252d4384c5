package esalucene;

import java.util.Arrays;

/** One thread's running sum of vectors. Its cost follows the postings added, not the index. */
final class Accumulator {
  private static final int SAMPLE_RANK = 48;

  private final float[] sums;
  private final float[] matches;
  /** A bit for each concept touched, kept only while the sum is sparse. */
  private final long[] touched;
  private int[] concepts = new int[1024];
  private float[] weights = new float[1024];
  private boolean sparse;
  private boolean coord;

  Accumulator(int size) {
    sums = new float[size];
    matches = new float[size];
    touched = new long[(size + 63) / 64];
  }

  /** Begins a sum of about `entries` entries. With `coord`, it is multiplied by the matches. */
  void begin(long entries, boolean coord) {
    sparse = entries < sums.length / 4;
    this.coord = coord;
  }

  void add(SparseVector vector, float scale, float matched) {
    int[] where = vector.concepts;
    float[] values = vector.weights;
    if (coord) {
      for (int i = 0; i < where.length; i++) {
        sums[where[i]] += scale * values[i];
        matches[where[i]] += matched;
      }
    } else {
      for (int i = 0; i < where.length; i++) sums[where[i]] += scale * values[i];
    }
    if (sparse) for (int concept : where) touched[concept >>> 6] |= 1L << concept;
  }

  void add(TermVector term, float scale, float matched) {
    if (sparse || !term.isFrequent()) {
      add(term.sparse, scale, matched);
      return;
    }
    // Loops this plain are vectorised by the JIT.
    float[] values = term.dense();
    float[] sums = this.sums;
    float[] matches = this.matches;
    for (int i = 0; i < sums.length; i++) sums[i] += scale * values[i];
    if (coord) for (int i = 0; i < matches.length; i++) matches[i] += Math.signum(values[i]) * matched;
  }

  /** Ends the sum, and returns its `limit` best concepts; 0 means all. */
  SparseVector finish(int limit, float scale) {
    int count = sparse ? gatherTouched() : gatherLikely(limit);
    if (scale != 1) for (int i = 0; i < count; i++) weights[i] *= scale;
    return Selection.best(concepts, weights, count, limit);
  }

  private int gatherTouched() {
    int count = 0;
    for (int block = 0; block < touched.length; block++) {
      if (touched[block] == 0) continue;
      makeRoom(count + 64);
      for (long bits = touched[block]; bits != 0; bits &= bits - 1) {
        int concept = (block << 6) + Long.numberOfTrailingZeros(bits);
        concepts[count] = concept;
        weights[count] = coord ? sums[concept] * matches[concept] : sums[concept];
        count += weights[count] > 0 ? 1 : 0;
        sums[concept] = 0;
        matches[concept] = 0;
      }
      touched[block] = 0;
    }
    return count;
  }

  /** Gathers a superset of the best: those above a threshold guessed from a sample, or else all. */
  private int gatherLikely(int limit) {
    float[] sums = this.sums;
    float[] matches = this.matches;
    if (coord) {
      for (int i = 0; i < sums.length; i++) sums[i] *= matches[i];
      Arrays.fill(matches, 0);
    }
    float threshold = guessThreshold(limit);
    int count = gatherAbove(threshold);
    if (count < limit && threshold > 0) count = gatherAbove(0);
    Arrays.fill(sums, 0);
    return count;
  }

  private float guessThreshold(int limit) {
    int step = Math.max(8, limit / (SAMPLE_RANK * 2 / 3));
    int size = sums.length / step;
    if (limit == 0 || size <= SAMPLE_RANK) return 0;
    makeRoom(size);
    for (int i = 0; i < size; i++) weights[i] = sums[i * step];
    return Selection.largest(weights, size, SAMPLE_RANK);
  }

  private int gatherAbove(float threshold) {
    float[] sums = this.sums;
    makeRoom(sums.length);
    int[] concepts = this.concepts;
    int bar = Float.floatToRawIntBits(threshold);
    int count = 0;
    for (int i = 0; i < sums.length; i++) {
      concepts[count] = i;
      count += (bar - Float.floatToRawIntBits(sums[i])) >>> 31;
    }
    for (int i = 0; i < count; i++) weights[i] = sums[concepts[i]];
    return count;
  }

  private void makeRoom(int size) {
    if (size <= concepts.length) return;
    concepts = Arrays.copyOf(concepts, Math.max(size, 2 * concepts.length));
    weights = Arrays.copyOf(weights, concepts.length);
  }
}
