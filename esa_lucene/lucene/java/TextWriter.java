package esalucene;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.apache.lucene.document.Field;
import org.apache.lucene.document.StoredField;
import org.apache.lucene.document.TextField;

/** Writes texts with the places of their words. They are numbered in the order in which they come. */
final class TextWriter extends Writer {
  private final Analysis analysis;

  TextWriter(Analysis analysis, Path path) throws IOException {
    super(path, Indexer.inOrder(analysis).setRAMBufferSizeMB(64));
    this.analysis = analysis;
  }

  byte[] add(String[] texts) throws IOException {
    for (String text : texts) {
      Field words = new TextField(Analysis.FIELD, analysis.prepared(text), Field.Store.NO);
      writer.addDocument(List.of(words, new StoredField(Reader.TEXT, text)));
    }
    return Reply.of();
  }
}
