package esalucene;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.logging.Level;
import java.util.logging.Logger;

/** The one method that Python calls. Objects stay on this side, and Python holds their numbers. */
public final class Bridge {
  private static final Map<Integer, AutoCloseable> OBJECTS = new ConcurrentHashMap<>();
  private static final AtomicInteger LAST_HANDLE = new AtomicInteger();
  // A logger keeps its level only while something refers to it.
  private static final Logger LUCENE_LOG = Logger.getLogger("org.apache.lucene");

  static {
    LUCENE_LOG.setLevel(Level.OFF);
  }

  private Bridge() {}

  public static byte[] call(byte[] packed) {
    return callWith(ByteBuffer.wrap(packed));
  }

  /** For calls by reflection, through which pyjnius cannot pass an array. */
  public static byte[] callWith(ByteBuffer packed) {
    try {
      return dispatch(new Request(packed));
    } catch (Throwable error) {
      return failure(error);
    }
  }

  private static byte[] dispatch(Request request) throws Exception {
    String operation = request.string();
    return switch (operation) {
      case "analysis" -> keep(new Analysis(request));
      case "terms" -> Bridge.<Analysis>held(request).lines(request.strings());
      case "count" -> Bridge.<Analysis>held(request).count(request.strings());
      case "indexer" -> keep(new Indexer(held(request), request));
      case "analyze" -> Bridge.<Indexer>held(request).analyze(request);
      case "derive" -> Bridge.<Indexer>held(request).derive(request);
      case "search_analysis" -> keep(new SearchAnalysis(held(request), request));
      case "tokens" -> Bridge.<SearchAnalysis>held(request).tokens(request.strings());
      case "analyzed_texts" -> keep(new AnalyzedTexts(held(request), request));
      case "condensed" -> Bridge.<AnalyzedTexts>held(request).condensed(request.integer());
      case "main_words" -> Bridge.<AnalyzedTexts>held(request).mainWords();
      case "passages" -> {
        Scanner analysis = held(request);
        yield Passages.of(request.strings(), analysis, request);
      }
      case "collection_writer" -> keep(new CollectionWriter(request.path()));
      case "put" -> Bridge.<CollectionWriter>held(request).put(held(request), request);
      case "remove" -> Bridge.<CollectionWriter>held(request).remove(request.strings());
      case "commit" -> Bridge.<Writer>held(request).commit();
      case "text_writer" -> keep(new TextWriter(held(request), request.path()));
      case "add_texts" -> Bridge.<TextWriter>held(request).add(request.strings());
      case "reader" -> keep(new Reader(request.path()));
      case "read" -> Bridge.<Reader>held(request).answer(request);
      case "close" -> {
        AutoCloseable object = OBJECTS.remove(request.integer());
        if (object != null) object.close();
        yield Reply.of();
      }
      default -> throw new IllegalArgumentException(operation);
    };
  }

  private static byte[] keep(AutoCloseable object) {
    int handle = LAST_HANDLE.incrementAndGet();
    OBJECTS.put(handle, object);
    return Reply.of(new int[] {handle});
  }

  @SuppressWarnings("unchecked")
  static <T> T held(Request request) {
    Object object = OBJECTS.get(request.integer());
    if (object == null) throw new IllegalStateException("the object is closed");
    return (T) object;
  }

  private static byte[] failure(Throwable error) {
    for (Throwable cause = error; cause != null; cause = cause.getCause()) {
      if (cause instanceof OutOfMemoryError) return Reply.failure("memory", cause.getMessage());
      if (cause instanceof IOException) return Reply.failure("io", cause.getMessage());
    }
    StringWriter trace = new StringWriter();
    error.printStackTrace(new PrintWriter(trace));
    return Reply.failure("other", trace.toString());
  }
}
