package esalucene;

import java.io.IOException;
import java.io.StringWriter;
import java.util.Arrays;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.CharArraySet;
import org.apache.lucene.analysis.FilteringTokenFilter;
import org.apache.lucene.analysis.LowerCaseFilter;
import org.apache.lucene.analysis.StopFilter;
import org.apache.lucene.analysis.TokenStream;
import org.apache.lucene.analysis.Tokenizer;
import org.apache.lucene.analysis.cjk.CJKAnalyzer;
import org.apache.lucene.analysis.cjk.CJKBigramFilter;
import org.apache.lucene.analysis.cjk.CJKWidthFilter;
import org.apache.lucene.analysis.en.PorterStemFilter;
import org.apache.lucene.analysis.ja.JapaneseTokenizer;
import org.apache.lucene.analysis.snowball.SnowballFilter;
import org.apache.lucene.analysis.standard.StandardTokenizer;
import org.apache.lucene.analysis.tokenattributes.CharTermAttribute;
import org.apache.lucene.analysis.tokenattributes.OffsetAttribute;
import org.apache.lucene.analysis.util.CharTokenizer;

/** The analyzers that Lucene does not bring ready-made. */
final class Analyzers extends Analyzer {
  private static final int EVERY_SCRIPT =
      CJKBigramFilter.HAN | CJKBigramFilter.HIRAGANA | CJKBigramFilter.KATAKANA | CJKBigramFilter.HANGUL;

  private final String name;
  private final CharArraySet stopWords;
  private final int stemmings;

  private Analyzers(String name, String[] stopWords, int stemmings) {
    this.name = name;
    this.stopWords = new CharArraySet(Arrays.asList(stopWords), false);
    this.stemmings = stemmings;
  }

  static Analyzer named(String name, String[] stopWords, int stemmings)
      throws ReflectiveOperationException {
    if (name.contains(".")) return (Analyzer) Class.forName(name).getConstructor().newInstance();
    return new Analyzers(name, stopWords, stemmings);
  }

  @Override
  protected TokenStreamComponents createComponents(String field) {
    if (name.equals("japanese words")) {
      return new TokenStreamComponents(new JapaneseTokenizer(null, true, JapaneseTokenizer.Mode.SEARCH));
    }
    boolean hyphens = name.equals("hyphens");
    Tokenizer source =
        hyphens ? new HyphenatedWords() : name.equals("plain") ? new Plain() : new StandardTokenizer();
    TokenStream terms = new LowerCaseFilter(hyphens ? new PlainWords(source) : source);
    if (name.equals("cjk")) {
      // Single characters too: many words are one, and Korean writes a particle onto its noun.
      terms = new CJKBigramFilter(new CJKWidthFilter(terms), EVERY_SCRIPT, true);
      terms = new StopFilter(terms, CJKAnalyzer.getDefaultStopSet());
    }
    terms = new StopFilter(terms, stopWords);
    for (int i = 0; i < stemmings; i++) terms = new PorterStemFilter(terms);
    if (name.startsWith("snowball ")) terms = new SnowballFilter(terms, name.split(" ")[1]);
    return new TokenStreamComponents(source, terms);
  }

  /** Runs of letters and digits. In scripts without spaces, each character stands alone. */
  private static final class Plain extends Tokenizer {
    private static final int LONGEST = 255;
    private final CharTermAttribute term = addAttribute(CharTermAttribute.class);
    private final OffsetAttribute place = addAttribute(OffsetAttribute.class);
    private String text;
    private int at;

    @Override
    public void reset() throws IOException {
      super.reset();
      StringWriter whole = new StringWriter();
      input.transferTo(whole);
      text = whole.toString();
      at = 0;
    }

    @Override
    public boolean incrementToken() {
      while (at < text.length() && !Character.isLetterOrDigit(text.codePointAt(at))) at++;
      if (at == text.length()) return false;
      int start = at;
      boolean alone = standsAlone(text.codePointAt(at));
      do {
        at += Character.charCount(text.codePointAt(at));
      } while (!alone && at < text.length() && at - start < LONGEST && goesOn(text.codePointAt(at)));
      clearAttributes();
      term.append(text, start, at);
      place.setOffset(start, at);
      return true;
    }

    private static boolean goesOn(int letter) {
      int type = Character.getType(letter);
      boolean mark = type == Character.NON_SPACING_MARK || type == Character.COMBINING_SPACING_MARK;
      return mark || (Character.isLetterOrDigit(letter) && !standsAlone(letter));
    }

    private static boolean standsAlone(int letter) {
      return letter >= 0x3040 && (letter <= 0x30FF || Character.isIdeographic(letter));
    }
  }

  private static final class HyphenatedWords extends CharTokenizer {
    @Override
    protected boolean isTokenChar(int letter) {
      return Character.isLetterOrDigit(letter) || letter == '-';
    }
  }

  /** Words of three characters or more with no digit. A dash before or after is no part of one. */
  private static final class PlainWords extends FilteringTokenFilter {
    private final CharTermAttribute term = addAttribute(CharTermAttribute.class);

    PlainWords(TokenStream words) {
      super(words);
    }

    @Override
    protected boolean accept() throws IOException {
      char[] letters = term.buffer();
      int start = 0;
      int end = term.length();
      while (start < end && letters[start] == '-') start++;
      while (start < end && letters[end - 1] == '-') end--;
      for (int i = start; i < end; i++) if (Character.isDigit(letters[i])) return false;
      System.arraycopy(letters, start, letters, 0, end - start);
      term.setLength(end - start);
      return end - start >= 3;
    }
  }
}
