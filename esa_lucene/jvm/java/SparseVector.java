package esalucene;

/** Positive weights on concepts, which are in increasing order. */
final class SparseVector {
  static final SparseVector EMPTY = new SparseVector(new int[0], new float[0]);

  final int[] concepts;
  final float[] weights;
  /** Worked out on first use: most vectors are only steps on the way to another. */
  private volatile double squaredLength = -1;

  SparseVector(int[] concepts, float[] weights) {
    this.concepts = concepts;
    this.weights = weights;
  }

  int size() {
    return concepts.length;
  }

  double length() {
    return Math.sqrt(squaredLength());
  }

  private double squaredLength() {
    if (squaredLength < 0) {
      double sum = 0;
      for (float weight : weights) sum += (double) weight * weight;
      squaredLength = sum;
    }
    return squaredLength;
  }

  /** Exactly symmetric, and exactly 1 for equal vectors. */
  double cosine(SparseVector other) {
    double dot = 0;
    for (int i = 0, j = 0; i < concepts.length && j < other.concepts.length; ) {
      int mine = concepts[i];
      int theirs = other.concepts[j];
      if (mine == theirs) dot += (double) weights[i] * other.weights[j];
      // Sign bits, since a branch here cannot be predicted.
      i += (mine - theirs - 1) >>> 31;
      j += (theirs - mine - 1) >>> 31;
    }
    return dot == 0 ? 0 : Math.min(1, dot / Math.sqrt(squaredLength() * other.squaredLength()));
  }
}
