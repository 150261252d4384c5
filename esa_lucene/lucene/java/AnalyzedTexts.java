package esalucene;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.apache.lucene.analysis.CharArrayMap;
import org.apache.lucene.util.BytesRef;

/** The terms of some documents, which wait here while Python finds their concepts. */
final class AnalyzedTexts implements AutoCloseable {
  private static final int MOST_IN_SEQUENCE = 30_000;
  private static final int SHORTEST_SPELLING = 4;
  private static final int MOST_MAIN_WORDS = 50;

  /** A term of one text. */
  static final class Term {
    String text;
    String spelling;
    int hash;
    int count;
    /** Whether the document's name or one of its fields has it. */
    boolean inFields;
    /** A bit for the length of each of its spellings. */
    long spelled;
  }

  /** One text. Its sequence has the low 16 bits of each word's hash. */
  static final class Text {
    final List<Term> terms = new ArrayList<>();
    /** Without the common words: the most frequent first and, of equals, the first in the text. */
    final List<Term> ranked = new ArrayList<>();
    final List<String> spellings = new ArrayList<>();
    ByteBuffer sequence;
    int length;

    /** The commonest terms: pairs of a hash and a log tf in thousandths. */
    int[] mainWords() {
      int[] pairs = new int[2 * Math.min(ranked.size(), MOST_MAIN_WORDS)];
      for (int i = 0; i < pairs.length / 2; i++) {
        pairs[2 * i] = ranked.get(i).hash;
        pairs[2 * i + 1] = Math.round((1 + (float) Math.log(ranked.get(i).count)) * 1000);
      }
      return pairs;
    }

    BytesRef sequence() {
      return new BytesRef(sequence.array(), 0, sequence.position());
    }
  }

  final Text[] texts;

  AnalyzedTexts(SearchAnalysis analysis, Request request) throws IOException {
    String[] given = request.strings();
    String[] fields = request.strings();
    Set<String> common = Set.copyOf(Arrays.asList(request.strings()));
    texts = new Text[given.length];
    for (int i = 0; i < given.length; i++) {
      texts[i] = analyzed(analysis, analysis.prepared(given[i]), analysis.prepared(fields[i]), common);
    }
  }

  /** Where each text's pairs start, and all the pairs. */
  byte[] mainWords() {
    int[][] pairs = Arrays.stream(texts).map(Text::mainWords).toArray(int[][]::new);
    int[] starts = new int[texts.length + 1];
    for (int i = 0; i < texts.length; i++) starts[i + 1] = starts[i] + pairs[i].length / 2;
    return Reply.of(starts, Arrays.stream(pairs).flatMapToInt(Arrays::stream).toArray());
  }

  /** For a text with over `most` telling terms, the first `most` as often as it has them; else "". */
  byte[] condensed(int most) {
    String[] condensed = new String[texts.length];
    for (int i = 0; i < texts.length; i++) {
      StringBuilder words = new StringBuilder();
      for (Term term : texts[i].ranked.subList(0, texts[i].ranked.size() > most ? most : 0)) {
        for (int times = 0; times < term.count; times++) words.append(term.spelling).append(' ');
      }
      condensed[i] = words.toString();
    }
    return Reply.of((Object) condensed);
  }

  @Override
  public void close() {}

  private static Text analyzed(SearchAnalysis analysis, String prepared, String fields, Set<String> common)
      throws IOException {
    Text text = new Text();
    text.sequence = ByteBuffer.allocate(2 * Math.min(2 * prepared.length(), MOST_IN_SEQUENCE));
    CharArrayMap<Term> met = new CharArrayMap<>(Math.min(prepared.length() / 8, 4096), false);
    analysis.scan(
        prepared,
        (letters, length, start, end, kind) -> {
          Term term = termOf(letters, length, met, text);
          term.count++;
          if (kind != Scanner.WORD) return;
          text.length++;
          if (text.sequence.hasRemaining()) text.sequence.putChar((char) term.hash);
          if ((term.spelled & 1L << (end - start)) != 0) return;
          term.spelled |= 1L << (end - start);
          String spelling = prepared.substring(start, end);
          if (end - start >= SHORTEST_SPELLING && Character.isLetter(letters[0])) {
            text.spellings.add(SearchAnalysis.plain(spelling));
          }
          if (term.spelling != null) return;
          term.spelling = spelling;
          if (!common.contains(term.text)) text.ranked.add(term);
        });
    text.ranked.sort((a, b) -> b.count - a.count);
    analysis.scan(
        fields,
        (letters, length, start, end, kind) -> {
          termOf(letters, length, met, text).inFields = true;
          if (kind == Scanner.WORD && end - start >= SHORTEST_SPELLING && Character.isLetter(letters[0])) {
            text.spellings.add(SearchAnalysis.plain(fields.substring(start, end)));
          }
        });
    return text;
  }

  private static Term termOf(char[] letters, int length, CharArrayMap<Term> met, Text text) {
    Term term = met.get(letters, 0, length);
    if (term == null) {
      met.put(Arrays.copyOf(letters, length), term = new Term());
      term.text = new String(letters, 0, length);
      term.hash = SearchAnalysis.hash(term.text);
      text.terms.add(term);
    }
    return term;
  }
}
