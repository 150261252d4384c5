package esalucene;

import java.text.Normalizer;

/** Folds the ways in which one word is typed, so that the tokenizer sees them alike. */
final class Spelling {
  private final char[] standard;

  /** Each of `variants` becomes the character that `standards` has in its place, whatever it is. */
  Spelling(String variants, String standards) {
    standard = new char[variants.chars().max().orElse(-1) + 1];
    for (int i = 0; i < variants.length(); i++) standard[variants.charAt(i)] = standards.charAt(i);
  }

  String folded(String text) {
    char[] letters = text.toCharArray();
    StringBuilder folded = new StringBuilder(letters.length);
    int copied = 0;
    for (int i = 0; i < letters.length; i++) {
      if (letters[i] < 0xAD && letters[i] != '\'' && letters[i] != '_') continue;
      String replacement = replacement(letters, i);
      if (replacement == null) continue;
      folded.append(letters, copied, i - copied).append(replacement);
      copied = i + 1;
    }
    return copied == 0 ? text : folded.append(letters, copied, letters.length - copied).toString();
  }

  private String replacement(char[] letters, int at) {
    char letter = letters[at];
    if (letter < standard.length && standard[letter] != 0) return String.valueOf(standard[letter]);
    switch (letter) {
      case '_':
        return " ";
      case '\'', '\u2018', '\u2019', '\u02BC', '\uFF07':
        // In Ukrainian and Belarusian an apostrophe is a letter of its word.
        return isCyrillic(letters, at - 1) && isCyrillic(letters, at + 1) ? "'" : " ";
      case '\u0300', '\u0301': // Stress marks.
        return isCyrillic(letters, at - 1) ? "" : null;
      case '\u00AD', '\u200E', '\u200F', '\u2060', '\uFEFF': // Soft hyphens, and other unseen marks.
        return "";
      default:
        boolean ligature = letter >= '\uFB00' && letter <= '\uFB06';
        boolean wide = letter >= '\uFF10' && letter <= '\uFF5A' && Character.isLetterOrDigit(letter);
        if (!ligature && !wide) return null;
        return Normalizer.normalize(String.valueOf(letter), Normalizer.Form.NFKC);
    }
  }

  private static boolean isCyrillic(char[] letters, int at) {
    return at >= 0 && at < letters.length && letters[at] >= '\u0400' && letters[at] <= '\u052F';
  }
}
