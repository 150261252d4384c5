package esalucene;

import java.io.IOException;
import java.nio.file.Path;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.MultiTerms;
import org.apache.lucene.index.PostingsEnum;
import org.apache.lucene.index.Terms;
import org.apache.lucene.index.TermsEnum;
import org.apache.lucene.store.Directory;
import org.apache.lucene.store.MMapDirectory;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.IOUtils;

/** One open Lucene index. */
final class Postings implements AutoCloseable {
  final int articles;
  private final Directory directory;
  private final DirectoryReader reader;
  private final Terms terms;

  Postings(String path) throws IOException {
    directory = new MMapDirectory(Path.of(path));
    reader = DirectoryReader.open(directory);
    articles = reader.maxDoc();
    terms = MultiTerms.getTerms(reader, Analysis.FIELD);
  }

  /** One thread's place in the index. */
  final class Cursor {
    private final TermsEnum dictionary = terms == null ? TermsEnum.EMPTY : terms.iterator();
    private PostingsEnum postings;

    Cursor() throws IOException {}

    /** Moves to a term, and returns the number of articles that hold it. */
    int seek(String term) throws IOException {
      return dictionary.seekExact(new BytesRef(term)) ? dictionary.docFreq() : 0;
    }

    /** Moves to the next term, and returns the same, or 0 after the last. */
    int next() throws IOException {
      return dictionary.next() == null ? 0 : dictionary.docFreq();
    }

    void read(int[] articles, int[] counts) throws IOException {
      postings = dictionary.postings(postings, PostingsEnum.FREQS);
      for (int i = 0; i < articles.length; i++) {
        articles[i] = postings.nextDoc();
        counts[i] = postings.freq();
      }
    }
  }

  /** In how many articles each term stands. */
  byte[] frequencies(String[] names) throws IOException {
    Cursor cursor = new Cursor();
    int[] frequencies = new int[names.length];
    for (int i = 0; i < names.length; i++) frequencies[i] = cursor.seek(names[i]);
    return Reply.of(frequencies);
  }

  @Override
  public void close() throws IOException {
    IOUtils.close(reader, directory);
  }
}
