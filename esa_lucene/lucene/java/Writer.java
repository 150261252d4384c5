package esalucene;

import java.io.IOException;
import java.nio.file.Path;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.store.Directory;
import org.apache.lucene.store.FSDirectory;
import org.apache.lucene.store.NoLockFactory;
import org.apache.lucene.util.IOUtils;

/** Writes to a folder that its caller has locked. */
abstract class Writer implements AutoCloseable {
  final IndexWriter writer;
  private final Directory directory;

  Writer(Path path, IndexWriterConfig configuration) throws IOException {
    directory = FSDirectory.open(path, NoLockFactory.INSTANCE);
    writer = new IndexWriter(directory, configuration);
  }

  byte[] commit() throws IOException {
    writer.commit();
    return Reply.of();
  }

  @Override
  public void close() throws IOException {
    IOUtils.close(writer, directory);
  }
}
