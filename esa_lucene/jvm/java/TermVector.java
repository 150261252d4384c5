package esalucene;

/** A term's weight in each article, and the factor that a query gives one occurrence of it. */
final class TermVector {
  final SparseVector sparse;
  final float rarity;
  private final int articles;
  private volatile float[] dense;

  TermVector(SparseVector sparse, float rarity, int articles) {
    this.sparse = sparse;
    this.rarity = rarity;
    this.articles = articles;
  }

  /** Whether adding a whole array is quicker than following the postings. */
  boolean isFrequent() {
    return sparse.size() > articles / 6;
  }

  float[] dense() {
    float[] values = dense;
    if (values == null) {
      values = new float[articles];
      for (int i = 0; i < sparse.size(); i++) values[sparse.concepts[i]] = sparse.weights[i];
      dense = values;
    }
    return values;
  }

  long bytes() {
    return 200 + 8L * sparse.size() + (isFrequent() ? 4L * articles : 0);
  }
}
