package esalucene;

import java.io.IOException;
import java.text.Normalizer;
import java.util.Arrays;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.CharArrayMap;
import org.apache.lucene.analysis.CharArraySet;
import org.apache.lucene.analysis.TokenStream;
import org.apache.lucene.analysis.tokenattributes.CharTermAttribute;
import org.apache.lucene.analysis.tokenattributes.OffsetAttribute;

/** Turns text into terms, in the same way for articles and for queries. */
final class Analysis implements Scanner, AutoCloseable {
  static final String FIELD = "contents";

  final Analyzer analyzer;
  private final Spelling spelling;

  Analysis(Request request) throws ReflectiveOperationException {
    analyzer = Analyzers.named(request.string(), request.strings(), request.integer());
    boolean folding = request.flag();
    Spelling given = new Spelling(request.string(), request.string());
    spelling = folding ? given : null;
  }

  @Override
  public String prepared(String text) {
    return spelling != null ? spelling.folded(cleanButApostrophes(text)) : clean(text);
  }

  /** Each of the five markup characters becomes a space. */
  static String clean(String text) {
    return cleanButApostrophes(text).replace('\'', ' ');
  }

  static String cleanButApostrophes(String text) {
    return composed(text).replace('=', ' ').replace('[', ' ').replace(']', ' ').replace('|', ' ');
  }

  /** Some systems store an accent apart from its letter. No such mark lies below U+0300. */
  private static String composed(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (text.charAt(i) >= 0x300) return Normalizer.normalize(text, Normalizer.Form.NFC);
    }
    return text;
  }

  @Override
  public void scan(String prepared, Sink sink) throws IOException {
    try (TokenStream stream = analyzer.tokenStream(FIELD, prepared)) {
      CharTermAttribute term = stream.addAttribute(CharTermAttribute.class);
      OffsetAttribute place = stream.addAttribute(OffsetAttribute.class);
      for (stream.reset(); stream.incrementToken(); ) {
        sink.accept(term.buffer(), term.length(), place.startOffset(), place.endOffset(), WORD);
      }
      stream.end();
    }
  }

  /** A line for each text. No analyzer lets a tab or a line break into a term. */
  byte[] lines(String[] texts) throws IOException {
    StringBuilder lines = new StringBuilder();
    for (String text : texts) lines.append(String.join("\t", terms(text))).append('\n');
    return Reply.of(lines.toString());
  }

  /** The distinct terms, a line each, and each text's tokens as numbers of those. */
  byte[] count(String[] texts) throws IOException {
    CharArrayMap<Integer> numbers = new CharArrayMap<>(8 * texts.length, false);
    StringBuilder lines = new StringBuilder();
    int[] starts = new int[texts.length + 1];
    int[] tokens = new int[64];
    for (int i = 0, size = 0; i < texts.length; starts[++i] = size) {
      try (TokenStream stream = analyzer.tokenStream(FIELD, prepared(texts[i]))) {
        CharTermAttribute term = stream.addAttribute(CharTermAttribute.class);
        for (stream.reset(); stream.incrementToken(); ) {
          Integer number = numbers.get(term.buffer(), 0, term.length());
          if (number == null) {
            numbers.put(Arrays.copyOf(term.buffer(), term.length()), number = numbers.size());
            lines.append(term.buffer(), 0, term.length()).append('\n');
          }
          if (size == tokens.length) tokens = Arrays.copyOf(tokens, 2 * size);
          tokens[size++] = number;
        }
        stream.end();
      }
    }
    return Reply.of(lines.toString(), starts, Arrays.copyOf(tokens, starts[texts.length]));
  }

  /** Counts distinct terms, but no further than `enough`. */
  int distinctTerms(String text, int enough) throws IOException {
    CharArraySet seen = new CharArraySet(64, false);
    try (TokenStream stream = analyzer.tokenStream(FIELD, prepared(text))) {
      CharTermAttribute term = stream.addAttribute(CharTermAttribute.class);
      for (stream.reset(); seen.size() < enough && stream.incrementToken(); ) {
        seen.add(Arrays.copyOf(term.buffer(), term.length()));
      }
      stream.end();
    }
    return seen.size();
  }

  @Override
  public void close() {
    analyzer.close();
  }
}
