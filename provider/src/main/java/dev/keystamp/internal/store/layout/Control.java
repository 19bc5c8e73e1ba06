package dev.keystamp.internal.store.layout;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What Java reads of a partition's control record.
 *
 * @param epoch 0 if there is no record
 * @param used whether a value has been stored in this epoch
 * @param littered whether entries of earlier epochs are still to be deleted
 * @param indexes the indexes that every entry of this epoch was written with
 */
public record Control(long epoch, boolean used, boolean littered, List<IndexName> indexes) {
  private static final int MARKS_AT = 9;

  public static long epochOf(byte @Nullable [] bytes) {
    return bytes == null || bytes.length < Format.CONTROL || bytes[0] != Format.VERSION
        ? 0
        : ByteBuffer.wrap(bytes).getLong(1);
  }

  public static Control parse(byte @Nullable [] bytes) {
    long epoch = epochOf(bytes);
    if (bytes == null || epoch == 0) {
      return new Control(0, false, false, List.of());
    }
    int length = ByteBuffer.wrap(bytes).getChar(Format.CONTROL - 2);
    String list =
        new String(bytes, Format.CONTROL, Math.min(length, bytes.length - Format.CONTROL), UTF_8);
    return new Control(
        epoch,
        (bytes[MARKS_AT] & Mark.USED) != 0,
        (bytes[MARKS_AT] & Mark.LITTERED) != 0,
        Arrays.stream(list.split(",")).filter(s -> s.length() > 2).map(IndexName::parse).toList());
  }
}
