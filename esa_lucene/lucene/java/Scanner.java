package esalucene;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Finds the terms of a text, with their places. */
interface Scanner {
  int WORD = 0;
  /** A second term for some words, as "x300" is for "X-300". */
  int VARIANT = 1;
  /** Two capitalised words, of which one is too common to tell much alone. */
  int NAME = 2;

  interface Sink {
    /** The term's letters last only for the call. */
    void accept(char[] term, int length, int start, int end, int kind);
  }

  /** What `scan` is given. */
  String prepared(String text);

  void scan(String prepared, Sink sink) throws IOException;

  default List<String> terms(String text) throws IOException {
    List<String> terms = new ArrayList<>();
    scan(prepared(text), (term, length, start, end, kind) -> terms.add(new String(term, 0, length)));
    return terms;
  }
}
