package esalucene;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;
import org.apache.lucene.analysis.TokenStream;
import org.apache.lucene.analysis.tokenattributes.CharTermAttribute;
import org.apache.lucene.analysis.tokenattributes.TermFrequencyAttribute;
import org.apache.lucene.document.BinaryDocValuesField;
import org.apache.lucene.document.Field;
import org.apache.lucene.document.FieldType;
import org.apache.lucene.document.NumericDocValuesField;
import org.apache.lucene.document.StoredField;
import org.apache.lucene.document.StringField;
import org.apache.lucene.index.IndexOptions;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.index.SerialMergeScheduler;
import org.apache.lucene.index.Term;
import org.apache.lucene.index.TieredMergePolicy;
import org.apache.lucene.util.BytesRef;

/**
 * Adds, replaces and removes the documents of a collection. Only a commit keeps anything. A vector
 * is pairs of a number and a weight in thousandths. Stored collections rely on these fields.
 */
final class CollectionWriter extends Writer {
  private static final String ID = "id";
  private static final FieldType COUNTED = indexed(IndexOptions.DOCS_AND_FREQS);
  private static final FieldType LISTED = indexed(IndexOptions.DOCS);

  CollectionWriter(Path path) throws IOException {
    super(path, configuration());
  }

  /** Threads may call it together. */
  byte[] put(AnalyzedTexts analyzed, Request request) throws IOException {
    String[] ids = request.strings();
    String[] titles = request.strings();
    String[] texts = request.strings();
    String[] origins = request.strings();
    String[] digests = request.strings();
    String[] fields = request.strings();
    String[] values = request.strings();
    String[] entries = request.strings();
    BytesRef[] passages = request.slices();
    int[] keptStarts = request.integers();
    int[] kept = request.integers();
    int[] postedStarts = request.integers();
    int[] posted = request.integers();
    int[] lineStarts = request.integers();
    int[] lines = request.integers();
    for (int i = 0; i < ids.length; i++) {
      AnalyzedTexts.Text text = analyzed.texts[i];
      int first = postedStarts[i];
      // A term for each concept's number, with its weight as the frequency.
      Counted concepts =
          new Counted(
              (postedStarts[i + 1] - first) / 2,
              at -> Integer.toString(posted[first + 2 * at]),
              at -> posted[first + 2 * at + 1]);
      // A frequency is in halves, of which all the fields together give one.
      Counted words =
          new Counted(
              text.terms.size(),
              at -> text.terms.get(at).text,
              at -> 2 * text.terms.get(at).count + (text.terms.get(at).inFields ? 1 : 0));
      List<Field> document =
          new ArrayList<>(
              List.of(
                  new StringField(ID, ids[i], Field.Store.NO),
                  new BinaryDocValuesField(ID, new BytesRef(ids[i])),
                  new BinaryDocValuesField("title", new BytesRef(titles[i])),
                  new BinaryDocValuesField("origin", new BytesRef(origins[i])),
                  new BinaryDocValuesField("digest", new BytesRef(digests[i])),
                  new BinaryDocValuesField("fields", new BytesRef(fields[i])),
                  new BinaryDocValuesField("entry", new BytesRef(entries[i])),
                  new BinaryDocValuesField("passages", passages[i]),
                  new StoredField(Reader.TEXT, texts[i]),
                  new NumericDocValuesField("length", text.length),
                  new Field("words", words, COUNTED),
                  new Field("spellings", new Counted(text.spellings.size(), text.spellings::get, at -> 1), LISTED),
                  new Field("concepts", concepts, COUNTED),
                  new BinaryDocValuesField("sequence", text.sequence()),
                  new BinaryDocValuesField("vector", packed(Arrays.copyOfRange(kept, keptStarts[i], keptStarts[i + 1]))),
                  new BinaryDocValuesField("lines", packed(Arrays.copyOfRange(lines, lineStarts[i], lineStarts[i + 1]))),
                  new BinaryDocValuesField("main words", packed(text.mainWords()))));
      values[i].lines().forEach(value -> document.add(new StringField("values", value, Field.Store.NO)));
      writer.updateDocument(new Term(ID, ids[i]), document);
    }
    return Reply.of();
  }

  /** Their segments are written anew, so that nothing of them stays on the disk. */
  byte[] remove(String[] ids) throws IOException {
    for (String id : ids) writer.deleteDocuments(new Term(ID, id));
    writer.forceMergeDeletes();
    return Reply.of();
  }

  private static IndexWriterConfig configuration() {
    // Small segments bound the work of any one merge, and so of a removal.
    TieredMergePolicy merges = new TieredMergePolicy();
    merges.setMaxMergedSegmentMB(200).setForceMergeDeletesPctAllowed(0).setNoCFSRatio(0);
    return new IndexWriterConfig()
        .setCommitOnClose(false)
        .setRAMBufferSizeMB(192)
        .setUseCompoundFile(false)
        .setMergePolicy(merges)
        .setMergeScheduler(new SerialMergeScheduler());
  }

  private static FieldType indexed(IndexOptions options) {
    FieldType type = new FieldType();
    type.setIndexOptions(options);
    type.setOmitNorms(true);
    type.freeze();
    return type;
  }

  private static BytesRef packed(int[] pairs) {
    ByteBuffer bytes = ByteBuffer.allocate(3 * pairs.length);
    for (int at = 0; at < pairs.length; at += 2) bytes.putInt(pairs[at]).putChar((char) pairs[at + 1]);
    return new BytesRef(bytes.array());
  }

  /** Terms that have been counted already. */
  private static final class Counted extends TokenStream {
    private final CharTermAttribute term = addAttribute(CharTermAttribute.class);
    private final TermFrequencyAttribute count = addAttribute(TermFrequencyAttribute.class);
    private final int size;
    private final IntFunction<String> terms;
    private final IntUnaryOperator counts;
    private int next;

    Counted(int size, IntFunction<String> terms, IntUnaryOperator counts) {
      this.size = size;
      this.terms = terms;
      this.counts = counts;
    }

    @Override
    public boolean incrementToken() {
      while (next < size && counts.applyAsInt(next) == 0) next++;
      if (next == size) return false;
      term.setEmpty().append(terms.apply(next));
      count.setTermFrequency(counts.applyAsInt(next++));
      return true;
    }
  }
}
