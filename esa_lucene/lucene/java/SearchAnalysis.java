package esalucene;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.AnalyzerWrapper;
import org.apache.lucene.analysis.CharArraySet;
import org.apache.lucene.analysis.TokenStream;
import org.apache.lucene.analysis.en.PorterStemFilter;
import org.apache.lucene.analysis.miscellaneous.ASCIIFoldingFilter;
import org.apache.lucene.analysis.tokenattributes.CharTermAttribute;
import org.apache.lucene.analysis.tokenattributes.OffsetAttribute;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.StringHelper;

/** The terms of a collection's documents and queries: words as people type them. */
final class SearchAnalysis implements Scanner, AutoCloseable {
  private static final Pattern INITIALS = Pattern.compile("\\p{Lu}(\\.\\p{Lu})+");
  private static final CharArraySet ARTICLES = new CharArraySet(List.of("a", "an", "the"), true);
  private static final int LONGEST_PREFIX = 3;

  private final Analysis base;
  private final Analyzer analyzer;
  private final CharArraySet stopWords;
  private final CharArraySet commonWords;

  /** English is stemmed here, once its accents are gone. Other stemmers need theirs. */
  SearchAnalysis(Analysis base, Request request) {
    this.base = base;
    boolean stemming = request.flag();
    stopWords = new CharArraySet(Arrays.asList(request.strings()), true);
    commonWords = new CharArraySet(Arrays.asList(request.strings()), true);
    analyzer =
        new AnalyzerWrapper(Analyzer.GLOBAL_REUSE_STRATEGY) {
          @Override
          protected Analyzer getWrappedAnalyzer(String field) {
            return base.analyzer;
          }

          @Override
          protected TokenStreamComponents wrapComponents(String field, TokenStreamComponents parts) {
            TokenStream terms = new ASCIIFoldingFilter(parts.getTokenStream());
            return new TokenStreamComponents(parts.getSource(), stemming ? new PorterStemFilter(terms) : terms);
          }
        };
  }

  /** Stored collections rely on it. */
  static int hash(String term) {
    return StringHelper.murmurhash3_x86_32(new BytesRef(term), 0) & Integer.MAX_VALUE;
  }

  @Override
  public String prepared(String text) {
    return base.prepared(text);
  }

  /** The words come in their order, and the variants that need stemming after them all. */
  @Override
  public void scan(String text, Sink sink) throws IOException {
    char[] letters = text.toCharArray();
    List<int[]> joined = new ArrayList<>();
    try (TokenStream stream = analyzer.tokenStream(Analysis.FIELD, text)) {
      CharTermAttribute term = stream.addAttribute(CharTermAttribute.class);
      OffsetAttribute place = stream.addAttribute(OffsetAttribute.class);
      int before = -2;
      int gap = -2;
      for (stream.reset(); stream.incrementToken(); before = place.startOffset(), gap = place.endOffset()) {
        int start = place.startOffset();
        int end = place.endOffset();
        if (start >= end) continue;
        boolean capital = Character.isUpperCase(letters[start]);
        if (start == gap + 1) {
          if (isOneWord(letters, before, gap)) joined.add(new int[] {before, end});
          if (capital && isName(letters, before, gap, end)) {
            give(sink, text.substring(before, end).toLowerCase(Locale.ROOT), before, end, NAME);
          }
        }
        int signs = end - start > 1 ? 0 : signsAfter(text, end);
        if (signs > 0) {
          give(sink, term + text.substring(end, end + signs), start, end + signs, WORD);
          continue;
        }
        if (!stopWords.contains(letters, start, end - start)) sink.accept(term.buffer(), term.length(), start, end, WORD);
        if (capital && end - start > 1 && Character.isUpperCase(letters[end - 1])) acronym(text, start, end, sink);
      }
      stream.end();
    }
    for (int[] span : joined) {
      try (TokenStream stream = analyzer.tokenStream(Analysis.FIELD, withoutGap(text.substring(span[0], span[1])))) {
        CharTermAttribute term = stream.addAttribute(CharTermAttribute.class);
        for (stream.reset(); stream.incrementToken(); ) sink.accept(term.buffer(), term.length(), span[0], span[1], VARIANT);
        stream.end();
      }
    }
  }

  /** Where each text's tokens start; their terms, spellings, kinds and hashes. */
  byte[] tokens(String[] texts) throws IOException {
    List<String> terms = new ArrayList<>();
    List<String> spellings = new ArrayList<>();
    IntStream.Builder kinds = IntStream.builder();
    int[] starts = new int[texts.length + 1];
    for (int i = 0; i < texts.length; starts[++i] = terms.size()) {
      String text = prepared(texts[i]);
      scan(
          text,
          (term, length, start, end, kind) -> {
            terms.add(new String(term, 0, length));
            spellings.add(text.substring(start, end));
            kinds.add(kind);
          });
    }
    int[] hashes = terms.stream().mapToInt(SearchAnalysis::hash).toArray();
    return Reply.of(starts, terms.toArray(new String[0]), spellings.toArray(new String[0]), kinds.build().toArray(), hashes);
  }

  /** A word in lower case and without accents. */
  static String plain(String word) {
    char[] letters = word.toLowerCase(Locale.ROOT).toCharArray();
    char[] folded = new char[4 * letters.length];
    return new String(folded, 0, ASCIIFoldingFilter.foldToASCII(letters, 0, folded, 0, letters.length));
  }

  @Override
  public void close() {
    analyzer.close();
  }

  /** "US" and "IT" keep their capitals, apart from "us" and "it". "U.K." is "UK". */
  private void acronym(String text, int start, int end, Sink sink) {
    String written = text.substring(start, end);
    boolean dotted = written.charAt(1) == '.' && INITIALS.matcher(written).matches();
    if (dotted) written = written.replace(".", "");
    if (commonWords.contains(written)) {
      if (written.length() <= LONGEST_PREFIX) give(sink, written, start, end, VARIANT);
    } else if (dotted) {
      give(sink, written.toLowerCase(Locale.ROOT), start, end, VARIANT);
    }
  }

  /** As in "e-mail", "COVID-19" and "X 300", where the word from `start` has one character after it. */
  private static boolean isOneWord(char[] letters, int start, int gap) {
    if (!Character.isLetter(letters[start])) return false;
    boolean number = Character.isDigit(letters[gap + 1]);
    if (letters[gap] == ' ') return number && gap - start <= 2 && Character.isUpperCase(letters[gap - 1]);
    return isHyphen(letters[gap]) && (number || gap - start <= LONGEST_PREFIX);
  }

  /** "Will Young" and "The Who" are, but "The Beatles" are found without their article. */
  private boolean isName(char[] letters, int start, int gap, int end) {
    if (letters[gap] != ' ' || !Character.isUpperCase(letters[start])) return false;
    return commonWords.contains(letters, gap + 1, end - gap - 1)
        || (commonWords.contains(letters, start, gap - start) && !ARTICLES.contains(letters, start, gap - start));
  }

  /** As in "C#" and "C++". */
  private static int signsAfter(String text, int at) {
    if (!Character.isLetter(text.charAt(at - 1))) return 0;
    return text.startsWith("++", at) ? 2 : text.startsWith("#", at) ? 1 : 0;
  }

  private static boolean isHyphen(char letter) {
    return letter == '-' || (letter >= '\u2010' && letter <= '\u2013');
  }

  private static String withoutGap(String two) {
    StringBuilder one = new StringBuilder();
    for (char letter : two.toCharArray()) if (letter != ' ' && !isHyphen(letter)) one.append(letter);
    return one.toString();
  }

  private static void give(Sink sink, String term, int start, int end, int kind) {
    sink.accept(term.toCharArray(), term.length(), start, end, kind);
  }
}
