package esalucene;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.lucene.index.BinaryDocValues;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.index.MultiBits;
import org.apache.lucene.index.MultiDocValues;
import org.apache.lucene.index.MultiTerms;
import org.apache.lucene.index.NumericDocValues;
import org.apache.lucene.index.PostingsEnum;
import org.apache.lucene.index.ReaderUtil;
import org.apache.lucene.index.StoredFields;
import org.apache.lucene.index.Terms;
import org.apache.lucene.index.TermsEnum;
import org.apache.lucene.search.DocIdSetIterator;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.PhraseQuery;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.ScoreMode;
import org.apache.lucene.search.Scorer;
import org.apache.lucene.search.Weight;
import org.apache.lucene.store.MMapDirectory;
import org.apache.lucene.util.Bits;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.automaton.Automata;
import org.apache.lucene.util.automaton.Automaton;
import org.apache.lucene.util.automaton.CompiledAutomaton;
import org.apache.lucene.util.automaton.LevenshteinAutomata;
import org.apache.lucene.util.automaton.Operations;

/** One commit of a Lucene index, read in bulk. Removed documents are left out. */
final class Reader implements AutoCloseable {
  static final String TEXT = "text";

  private final DirectoryReader reader;
  private final Bits live;

  Reader(Path path) throws IOException {
    reader = DirectoryReader.open(new MMapDirectory(path));
    live = MultiBits.getLiveDocs(reader);
  }

  /** Keeps the files mapped until the answer is made, even if another thread closes them. */
  byte[] answer(Request request) throws IOException {
    reader.incRef();
    try {
      String question = request.string();
      return switch (question) {
        case "size" -> Reply.of(new int[] {reader.maxDoc()});
        case "all" -> Reply.of(IntStream.range(0, reader.maxDoc()).filter(this::isLive).toArray());
        case "total" -> Reply.of(new double[] {reader.getSumDocFreq(request.string())});
        case "frequencies" -> frequencies(terms(request.string()), request.strings());
        case "vocabulary" -> vocabulary(terms(request.string()), request.integer());
        case "matching" -> matching(MultiTerms.getTerms(reader, request.string()), request);
        case "postings" -> postings(terms(request.string()), request.strings(), request.integer());
        case "phrase" -> withPhrase(request.strings());
        case "numbers" -> numbers(request.string());
        case "values" -> values(request.string(), request.integers());
        case "texts" -> Reply.of((Object) texts(request.integers()));
        case "passages" -> Passages.of(texts(request.integers()), Bridge.held(request), request);
        default -> throw new IllegalArgumentException(question);
      };
    } finally {
      reader.decRef();
    }
  }

  @Override
  public void close() throws IOException {
    reader.close();
  }

  private boolean isLive(int document) {
    return live == null || live.get(document);
  }

  private TermsEnum terms(String field) throws IOException {
    Terms terms = MultiTerms.getTerms(reader, field);
    return terms == null ? TermsEnum.EMPTY : terms.iterator();
  }

  private static int seek(TermsEnum terms, String term) throws IOException {
    return terms.seekExact(new BytesRef(term)) ? terms.docFreq() : 0;
  }

  private static byte[] frequencies(TermsEnum terms, String[] wanted) throws IOException {
    int[] frequencies = new int[wanted.length];
    for (int i = 0; i < wanted.length; i++) frequencies[i] = seek(terms, wanted[i]);
    return Reply.of(frequencies);
  }

  private static byte[] vocabulary(TermsEnum terms, int leastFrequency) throws IOException {
    StringBuilder lines = new StringBuilder();
    IntStream.Builder frequencies = IntStream.builder();
    while (terms.next() != null) {
      if (terms.docFreq() < leastFrequency) continue;
      lines.append(terms.term().utf8ToString()).append('\n');
      frequencies.add(terms.docFreq());
    }
    return Reply.of(lines.toString(), frequencies.build().toArray());
  }

  /** The first few terms that start with a word, end with it, or are some edits away from it. */
  private static byte[] matching(Terms all, Request request) throws IOException {
    String how = request.string();
    String word = request.string();
    int most = request.integer();
    Automaton wanted =
        switch (how) {
          case "start" -> Operations.concatenate(Automata.makeString(word), Automata.makeAnyString());
          case "end" -> Operations.concatenate(Automata.makeAnyString(), Automata.makeString(word));
          case "one edit" -> new LevenshteinAutomata(word, true).toAutomaton(1);
          // With any first letter, most of the terms would have to be read.
          case "two edits" -> new LevenshteinAutomata(word.substring(1), true).toAutomaton(2, word.substring(0, 1));
          default -> throw new IllegalArgumentException(how);
        };
    wanted = Operations.determinize(wanted, Operations.DEFAULT_DETERMINIZE_WORK_LIMIT);
    TermsEnum terms = all == null ? TermsEnum.EMPTY : new CompiledAutomaton(wanted).getTermsEnum(all);
    List<String> found = new ArrayList<>();
    while (found.size() < most && terms.next() != null) found.add(terms.term().utf8ToString());
    return Reply.of((Object) found.toArray(new String[0]));
  }

  /** The documents and counts of the first few terms, until there are `enough` postings. */
  private byte[] postings(TermsEnum terms, String[] wanted, int enough) throws IOException {
    List<int[]> documents = new ArrayList<>();
    List<int[]> counts = new ArrayList<>();
    int[] starts = new int[wanted.length + 1];
    PostingsEnum postings = null;
    int done = 0;
    for (; done < wanted.length && starts[done] < enough; done++) {
      int[] found = new int[seek(terms, wanted[done])];
      int[] times = new int[found.length];
      int size = 0;
      if (found.length > 0) size = read(postings = terms.postings(postings, PostingsEnum.FREQS), found, times);
      documents.add(size < found.length ? Arrays.copyOf(found, size) : found);
      counts.add(size < found.length ? Arrays.copyOf(times, size) : times);
      starts[done + 1] = starts[done] + size;
    }
    return Reply.of(Arrays.copyOf(starts, done + 1), documents.toArray(new int[0][]), counts.toArray(new int[0][]));
  }

  private int read(PostingsEnum postings, int[] documents, int[] counts) throws IOException {
    int size = 0;
    for (int i = 0; i < documents.length; i++) {
      documents[size] = postings.nextDoc();
      counts[size] = postings.freq();
      if (isLive(documents[size])) size++;
    }
    return size;
  }

  private byte[] withPhrase(String[] terms) throws IOException {
    IndexSearcher searcher = new IndexSearcher(reader);
    Query phrase = searcher.rewrite(new PhraseQuery(Analysis.FIELD, terms));
    Weight weight = phrase.createWeight(searcher, ScoreMode.COMPLETE_NO_SCORES, 1);
    IntStream.Builder found = IntStream.builder();
    for (LeafReaderContext leaf : reader.leaves()) {
      Scorer scorer = weight.scorer(leaf);
      if (scorer == null) continue;
      DocIdSetIterator matches = scorer.iterator();
      while (matches.nextDoc() != DocIdSetIterator.NO_MORE_DOCS) found.add(leaf.docBase + matches.docID());
    }
    return Reply.of(found.build().toArray());
  }

  private byte[] numbers(String field) throws IOException {
    int[] numbers = new int[reader.maxDoc()];
    NumericDocValues values = MultiDocValues.getNumericValues(reader, field);
    for (int i = 0; i < numbers.length; i++) if (values.advanceExact(i)) numbers[i] = (int) values.longValue();
    return Reply.of(numbers);
  }

  /** A field's bytes for documents in any order. Within a segment, rising numbers are the quickest. */
  private byte[] values(String field, int[] documents) throws IOException {
    BinaryDocValues[] ofLeaves = new BinaryDocValues[reader.leaves().size()];
    ByteArrayOutputStream joined = new ByteArrayOutputStream();
    int[] starts = new int[documents.length + 1];
    for (int i = 0; i < documents.length; i++) {
      LeafReaderContext leaf = reader.leaves().get(ReaderUtil.subIndex(documents[i], reader.leaves()));
      BinaryDocValues values = ofLeaves[leaf.ord];
      if (values == null || values.docID() > documents[i] - leaf.docBase) {
        values = ofLeaves[leaf.ord] = leaf.reader().getBinaryDocValues(field);
      }
      // An earlier format lacks some fields.
      if (values != null && values.advanceExact(documents[i] - leaf.docBase)) {
        BytesRef value = values.binaryValue();
        joined.write(value.bytes, value.offset, value.length);
      }
      starts[i + 1] = joined.size();
    }
    return Reply.of(starts, joined.toByteArray());
  }

  private String[] texts(int[] documents) throws IOException {
    String[] texts = new String[documents.length];
    StoredFields stored = reader.storedFields();
    for (int i = 0; i < texts.length; i++) texts[i] = stored.document(documents[i]).get(TEXT);
    return texts;
  }
}
