package dev.keystamp.faults;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;

/** Memory that JVMs share, and that outlives one that is killed. */
final class Mapped {
  private Mapped() {}

  static ByteBuffer file(Path file, int bytes) {
    try (FileChannel channel = FileChannel.open(file, CREATE, READ, WRITE)) {
      return channel.map(FileChannel.MapMode.READ_WRITE, 0, bytes);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
