package esalucene;

import java.util.Arrays;

/** The concepts of several indices end to end. Each has a fixed share of a vector's square. */
final class Mixture extends Space {
  private final Projector[] blocks;
  private final float[] shares;
  private final float softCut;

  Mixture(Projector[] blocks, Request request) {
    super(request.integer());
    this.blocks = blocks;
    shares = request.floats();
    softCut = (float) request.real();
  }

  @Override
  int dimensions() {
    int dimensions = 0;
    for (Projector block : blocks) dimensions += block.dimensions();
    return dimensions;
  }

  @Override
  SparseVector[] project(Request request) throws Exception {
    String[] names = request.strings();
    SparseVector[] vectors = null;
    int offset = 0;
    // A block at a time, so that its term vectors stay in the processor's cache.
    for (int b = 0; b < blocks.length; b++) {
      Bags bags = new Bags(names, request);
      if (vectors == null) {
        vectors = new SparseVector[bags.starts.length - 1];
        Arrays.fill(vectors, SparseVector.EMPTY);
      }
      if (shares[b] > 0) extend(vectors, blocks[b], bags, offset, shares[b]);
      offset += blocks[b].dimensions();
    }
    return vectors;
  }

  @Override
  public void close() {}

  private void extend(SparseVector[] vectors, Projector block, Bags bags, int offset, float share)
      throws Exception {
    Workers.run(
        threads,
        vectors.length,
        i -> {
          SparseVector part = block.weighted(bags, i);
          vectors[i] = joined(vectors[i], part, part.size() == block.limit, offset, share);
        });
  }

  /** Where `part` was cut, its weights are lowered so that they fade out and do not break off. */
  private SparseVector joined(
      SparseVector head, SparseVector part, boolean cut, int offset, float share) {
    float floor = 0;
    if (cut && part.size() > 0) {
      floor = Float.MAX_VALUE;
      for (float weight : part.weights) floor = weight < floor ? weight : floor;
      floor *= softCut;
    }
    double square = 0;
    for (float weight : part.weights) square += (weight - floor) * (weight - floor);
    float scale = (float) Math.sqrt(share / square);
    int start = head.size();
    int[] concepts = Arrays.copyOf(head.concepts, start + part.size());
    float[] weights = Arrays.copyOf(head.weights, concepts.length);
    for (int i = 0; i < part.size(); i++) {
      concepts[start + i] = offset + part.concepts[i];
      weights[start + i] = (part.weights[i] - floor) * scale;
    }
    return new SparseVector(concepts, weights);
  }
}
