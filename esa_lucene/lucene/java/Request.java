package esalucene;

import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import org.apache.lucene.util.BytesRef;

/** Reads the arguments of one call, as `wire.py` packs them. */
final class Request {
  private final ByteBuffer buffer;

  Request(ByteBuffer buffer) {
    this.buffer = buffer.order(ByteOrder.LITTLE_ENDIAN);
  }

  int integer() {
    return buffer.getInt();
  }

  boolean flag() {
    return integer() != 0;
  }

  String string() {
    return string(integer());
  }

  Path path() {
    return Path.of(URI.create(string()));
  }

  int[] integers() {
    int[] values = new int[integer()];
    buffer.asIntBuffer().get(values);
    skip(Integer.BYTES * values.length);
    return values;
  }

  float[] floats() {
    float[] values = new float[integer()];
    buffer.asFloatBuffer().get(values);
    skip(Float.BYTES * values.length);
    return values;
  }

  String[] strings() {
    int[] sizes = integers();
    String[] values = new String[sizes.length];
    for (int i = 0; i < sizes.length; i++) values[i] = string(sizes[i]);
    return values;
  }

  /** Arrays of bytes, which stay in the request's own. */
  BytesRef[] slices() {
    int[] sizes = integers();
    BytesRef[] values = new BytesRef[sizes.length];
    for (int i = 0; i < sizes.length; i++) values[i] = new BytesRef(buffer.array(), skip(sizes[i]), sizes[i]);
    return values;
  }

  private String string(int size) {
    return new String(buffer.array(), skip(size), size, StandardCharsets.UTF_8);
  }

  private int skip(int size) {
    int start = buffer.position();
    buffer.position(start + size);
    return start;
  }
}
