package esalucene;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** The few sentences of a text that hold most of some weighted terms, on one line. */
final class Passages {
  /** Stands before and after each word that gives one of the terms. */
  private static final char MARK = '\u0001';

  private static final int LONGEST = 280;
  private static final int SHORTEST = 80;

  private final Scanner analysis;
  private final Map<String, Float> wanted = new HashMap<>();

  private Passages(Scanner analysis) {
    this.analysis = analysis;
  }

  /** The request has where each text's terms start, all those terms, and their weights. */
  static byte[] of(String[] texts, Scanner analysis, Request request) throws IOException {
    int[] starts = request.integers();
    String[] terms = request.strings();
    float[] weights = request.floats();
    String[] passages = new String[texts.length];
    for (int i = 0; i < texts.length; i++) {
      Passages finder = new Passages(analysis);
      for (int at = starts[i]; at < starts[i + 1]; at++) finder.wanted.put(terms[at], weights[at]);
      passages[i] = finder.best(texts[i]);
    }
    return Reply.of((Object) passages);
  }

  private String best(String text) throws IOException {
    List<Window> windows = windows(text);
    windows.sort((a, b) -> Float.compare(b.atMost, a.atMost));
    Window best = new Window(0, 0);
    float bestScore = -1;
    for (Window window : windows) {
      if (window.atMost <= bestScore) break;
      Set<String> terms = new HashSet<>(analysis.terms(text.substring(window.start, window.end)));
      float score = 0;
      for (var term : wanted.entrySet()) score += terms.contains(term.getKey()) ? term.getValue() : 0;
      if (score > bestScore) {
        best = window;
        bestScore = score;
      }
    }
    String before = isBreak(text, best.start) ? "" : "… ";
    return before + marked(text.substring(best.start, best.end)) + (isBreak(text, best.end) ? "" : " …");
  }

  /** Analysis is slow, so the terms' first letters say what each window could score. */
  private List<Window> windows(String text) {
    char[] letters = text.toCharArray();
    for (int i = 0; i < letters.length; i++) letters[i] = Character.toLowerCase(letters[i]);
    String lower = new String(letters);
    List<Window> windows = new ArrayList<>();
    for (int start = 0, end; start < text.length(); start = end) {
      end = end(text, start);
      if (!text.substring(start, end).isBlank()) windows.add(new Window(start, end));
    }
    for (var term : wanted.entrySet()) {
      String stem = term.getKey().toLowerCase(Locale.ROOT);
      String opening = stem.substring(0, stem.length() < 4 ? stem.length() : Math.max(3, stem.length() - 2));
      int next = lower.indexOf(opening);
      // Where the analyzer has changed even those letters, the term may be anywhere.
      boolean anywhere = next < 0;
      for (Window window : windows) {
        if (next >= 0 && next < window.start) next = lower.indexOf(opening, window.start);
        if (anywhere || (next >= 0 && next < window.end)) window.atMost += term.getValue();
      }
    }
    return windows;
  }

  private static final class Window {
    final int start;
    final int end;
    float atMost;

    Window(int start, int end) {
      this.start = start;
      this.end = end;
    }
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
    analysis.scan(
        prepared,
        (term, length, start, end, kind) -> {
          if (wanted.containsKey(new String(term, 0, length))) Arrays.fill(inside, start, end, true);
        });
    StringBuilder marked = new StringBuilder();
    for (int i = 0; i <= part.length(); i++) {
      if (inside[i] != (i > 0 && inside[i - 1])) marked.append(MARK);
      if (i < part.length()) marked.append(part.charAt(i));
    }
    return marked.toString();
  }
}
