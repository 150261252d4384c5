package esalucene;

import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.apache.lucene.analysis.TokenStream;
import org.apache.lucene.analysis.tokenattributes.CharTermAttribute;
import org.apache.lucene.analysis.tokenattributes.OffsetAttribute;

/** The few sentences of a text that hold most of some weighted terms, on one line. */
final class Passages {
  /** Stands before and after each word that gives one of the terms. */
  private static final char MARK = '\u0001';

  private static final int LONGEST = 280;
  private static final int SHORTEST = 80;

  private final Analysis analysis;
  private final Map<String, Float> wanted = new HashMap<>();

  private Passages(Analysis analysis) {
    this.analysis = analysis;
  }

  static byte[] of(Analysis analysis, String[] texts, Bags terms) throws IOException {
    String[] passages = new String[texts.length];
    for (int i = 0; i < texts.length; i++) {
      Passages finder = new Passages(analysis);
      for (int at = terms.starts[i]; at < terms.starts[i + 1]; at++) {
        finder.wanted.put(terms.names[terms.terms[at]], terms.weights[at]);
      }
      passages[i] = finder.best(texts[i]);
    }
    return Reply.of((Object) passages);
  }

  private String best(String text) throws IOException {
    int bestStart = 0;
    int bestEnd = 0;
    float bestScore = -1;
    for (int start = 0, end; start < text.length(); start = end) {
      end = end(text, start);
      Set<String> found = new HashSet<>();
      float score = 0;
      for (String term : analysis.terms(text.substring(start, end))) {
        if (wanted.containsKey(term) && found.add(term)) score += wanted.get(term);
      }
      if (score > bestScore && !text.substring(start, end).isBlank()) {
        bestStart = start;
        bestEnd = end;
        bestScore = score;
        if (found.size() == wanted.size()) break;
      }
    }
    String before = isBreak(text, bestStart) ? "" : "… ";
    return before + marked(text.substring(bestStart, bestEnd)) + (isBreak(text, bestEnd) ? "" : " …");
  }

  /** After as many whole sentences as fit; else after a word; else after any character. */
  private static int end(String text, int start) {
    int last = start + LONGEST;
    if (last >= text.length()) return text.length();
    for (int at = last; at > start + SHORTEST; at--) if (isBreak(text, at)) return at;
    for (int at = last; at > start + SHORTEST; at--) if (text.charAt(at) <= ' ') return at;
    return Character.isLowSurrogate(text.charAt(last)) ? last - 1 : last;
  }

  private static boolean isBreak(String text, int at) {
    if (at == 0 || at == text.length()) return true;
    char before = text.charAt(at - 1);
    if (text.charAt(at) > ' ') return "。！？".indexOf(before) >= 0;
    return ".!?।。！？".indexOf(before) >= 0 || (before == '\n' && text.charAt(at) == '\n');
  }

  private String marked(String passage) throws IOException {
    StringBuilder line = new StringBuilder();
    for (int i = 0; i < passage.length(); i++) {
      char letter = passage.charAt(i);
      if (letter > ' ' && !Character.isSpaceChar(letter)) line.append(letter);
      else if (line.length() > 0 && line.charAt(line.length() - 1) != ' ') line.append(' ');
    }
    return markedPart(line.toString().stripTrailing());
  }

  private String markedPart(String part) throws IOException {
    String prepared = analysis.prepared(part);
    if (prepared.length() != part.length()) {
      // Folding has moved the offsets, so the word that it changed is marked whole or not at all.
      int space = part.indexOf(' ');
      if (space >= 0) return markedPart(part.substring(0, space)) + ' ' + markedPart(part.substring(space + 1));
      return analysis.terms(part).stream().anyMatch(wanted::containsKey) ? MARK + part + MARK : part;
    }
    boolean[] inside = new boolean[part.length() + 1];
    try (TokenStream stream = analysis.analyzer.tokenStream(Analysis.FIELD, prepared)) {
      CharTermAttribute term = stream.addAttribute(CharTermAttribute.class);
      OffsetAttribute place = stream.addAttribute(OffsetAttribute.class);
      for (stream.reset(); stream.incrementToken(); ) {
        if (!wanted.containsKey(term.toString())) continue;
        for (int i = place.startOffset(); i < place.endOffset(); i++) inside[i] = true;
      }
      stream.end();
    }
    StringBuilder marked = new StringBuilder();
    for (int i = 0; i <= part.length(); i++) {
      if (inside[i] != (i > 0 && inside[i - 1])) marked.append(MARK);
      if (i < part.length()) marked.append(part.charAt(i));
    }
    return marked.toString();
  }
}
