package dev.keystamp.internal.codec.value;

import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import dev.keystamp.internal.codec.fault.Fault;
import dev.keystamp.internal.codec.fault.Limits;
import dev.keystamp.internal.codec.value.graph.Tag;
import java.util.Arrays;
import net.jpountz.lz4.LZ4Compressor;
import net.jpountz.lz4.LZ4Factory;

/** LZ4 around a payload: {@link Tag#COMPRESSED}, the plain length, then one block. */
public final class Compression {
  /** The pure Java form with bounds checks: no native library and no {@code Unsafe}. */
  private static final LZ4Factory LZ4 = LZ4Factory.safeInstance();

  /** One byte of LZ4 yields at most this many. */
  private static final int GREATEST_RATIO = 255;

  private static final int LONGEST_HEADER = 6;

  private Compression() {}

  /** Returns the first {@code length} bytes compressed, or as they are if that is no shorter. */
  public static byte[] shrink(byte[] plain, int length) {
    LZ4Compressor compressor = LZ4.fastCompressor();
    byte[] packed = new byte[LONGEST_HEADER + compressor.maxCompressedLength(length)];
    Output header = new Output(packed);
    header.writeByte(Tag.COMPRESSED);
    header.writeVarInt(length, true);
    int end = header.position() + compressor.compress(plain, 0, length, packed, header.position());
    return end < length ? Arrays.copyOf(packed, end) : Arrays.copyOf(plain, length);
  }

  public static byte[] expand(byte[] buffer, int offset, int length) {
    Input header = new Input(buffer, offset + 1, length - 1);
    int size = header.readVarInt(true);
    int packed = offset + length - header.position();
    if (size <= 0 || size > Limits.VALUE_BYTES || size > (long) packed * GREATEST_RATIO) {
      throw Fault.corrupt("the compressed payload claims an impossible length");
    }
    byte[] plain = new byte[size];
    if (LZ4.safeDecompressor().decompress(buffer, header.position(), packed, plain, 0) != size) {
      throw Fault.corrupt("the compressed payload is shorter than it claims");
    }
    return plain;
  }
}
