package esalucene;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.List;

/** Packs the results of one call, as `wire.py` reads them: a kind, a count, then the values. */
final class Reply {
  private Reply() {}

  /** Takes `int[]`, `float[]`, `double[]`, `String` and `List<SparseVector>` values. */
  static byte[] of(Object... values) {
    Object[] parts = values.clone();
    int size = 0;
    for (int i = 0; i < parts.length; i++) {
      if (parts[i] instanceof String text) parts[i] = text.getBytes(StandardCharsets.UTF_8);
      size = Math.addExact(size, size(parts[i]));
    }
    ByteBuffer buffer = ByteBuffer.allocate(size).order(ByteOrder.LITTLE_ENDIAN);
    for (Object part : parts) {
      int end = buffer.position() + size(part);
      write(buffer, part);
      buffer.position(end);
    }
    return buffer.array();
  }

  static byte[] failure(String kind, String message) {
    byte[] reply = of(kind + ":" + message);
    reply[0] = '!';
    return reply;
  }

  private static int size(Object part) {
    if (part instanceof int[] values) return 8 + 4 * values.length;
    if (part instanceof float[] values) return 8 + 4 * values.length;
    if (part instanceof double[] values) return 8 + 8 * values.length;
    if (part instanceof byte[] values) return 8 + values.length;
    return Math.addExact(16, Math.multiplyExact(8, entries((List<?>) part)));
  }

  private static void write(ByteBuffer out, Object part) {
    if (part instanceof int[] values) {
      out.putInt('i').putInt(values.length).asIntBuffer().put(values);
    } else if (part instanceof float[] values) {
      out.putInt('f').putInt(values.length).asFloatBuffer().put(values);
    } else if (part instanceof double[] values) {
      out.putInt('d').putInt(values.length).asDoubleBuffer().put(values);
    } else if (part instanceof byte[] values) {
      out.putInt('s').putInt(values.length).put(values);
    } else {
      List<?> vectors = (List<?>) part;
      int entries = entries(vectors);
      var concepts = out.putInt('i').putInt(entries).asIntBuffer();
      out.position(out.position() + 4 * entries);
      var weights = out.putInt('f').putInt(entries).asFloatBuffer();
      for (Object vector : vectors) {
        concepts.put(((SparseVector) vector).concepts);
        weights.put(((SparseVector) vector).weights);
      }
    }
  }

  private static int entries(List<?> vectors) {
    int entries = 0;
    for (Object vector : vectors) entries = Math.addExact(entries, ((SparseVector) vector).size());
    return entries;
  }
}
