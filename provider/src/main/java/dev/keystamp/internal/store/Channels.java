package dev.keystamp.internal.store;

import dev.keystamp.internal.store.layout.Bytes;
import dev.keystamp.internal.store.layout.Channel;
import dev.keystamp.internal.store.layout.Envelope;
import dev.keystamp.internal.store.layout.Partition;
import dev.keystamp.internal.store.layout.RedisKey;
import dev.keystamp.internal.store.layout.Subject;
import dev.keystamp.internal.transport.Subscriber;
import dev.keystamp.internal.transport.Subscription;
import dev.keystamp.internal.transport.Transport;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The channels of a cache's partitions, and the messages on them. Receivers run on the connection's
 * thread and must not block. A message that cannot be read counts as a lost one.
 */
public final class Channels {
  private final Transport transport;
  private final long self;

  /**
   * What near caches must drop.
   *
   * @param previous the sequence number before this one, which shows a gap
   * @param membersLost the control record was lost, and with it every membership
   * @param names entries' keys in Redis, and index keys
   */
  public record Announcement(
      long writer,
      long previous,
      long sequence,
      boolean all,
      boolean membersLost,
      List<Bytes> names) {}

  /** A holder has dropped all that announcements up to this number named. */
  public record Acknowledgement(long holder, long sequence) {}

  /**
   * A change for listeners.
   *
   * @param writer 0 for an expiry
   * @param kind a {@link Event}
   */
  public record PublishedChange(
      long writer, int kind, RedisKey redisKey, @Nullable Envelope value, @Nullable Envelope old) {}

  Channels(Transport transport, long self) {
    this.transport = transport;
    this.self = self;
  }

  /** Receives a partition's announcements. */
  public Subscription announcements(
      Partition partition, Consumer<Announcement> receiver, Runnable onLost) {
    return subscribe(partition, Channel.NEAR, in -> announcement(partition, in), receiver, onLost);
  }

  /** Answers an announcement that came through this subscription. */
  public void acknowledge(Subscription subscription, Partition partition, Announcement message) {
    subscription.publish(
        partition.channel(inbox(message.writer())),
        ByteBuffer.allocate(16).putLong(self).putLong(message.sequence()).array());
  }

  /** Receives the answers to this cache's own announcements. */
  public Subscription acknowledgements(
      Partition partition, Consumer<Acknowledgement> receiver, Runnable onLost) {
    return subscribe(
        partition,
        inbox(self),
        in -> new Acknowledgement(in.getLong(), in.getLong()),
        receiver,
        onLost);
  }

  /** Receives the names of keys whose awaited lease has ended. */
  public Subscription wakeUps(Partition partition, Consumer<Bytes> receiver) {
    return subscribe(
        partition, Channel.WAKE, in -> new Bytes(take(in, in.remaining())), receiver, () -> {});
  }

  /** Receives a partition's changes, while some member listens. */
  public Subscription changes(Partition partition, Consumer<PublishedChange> receiver) {
    return subscribe(partition, Channel.EVENTS, in -> change(partition, in), receiver, () -> {});
  }

  private static String inbox(long writer) {
    return "ack:" + Long.toHexString(writer);
  }

  private <M> Subscription subscribe(
      Partition partition,
      String name,
      Function<ByteBuffer, M> parser,
      Consumer<M> receiver,
      Runnable onLost) {
    return transport.subscribe(
        partition.hashSlot(),
        partition.channel(name),
        new Subscriber() {
          @Override
          public void onMessage(byte[] message) {
            M parsed;
            try {
              parsed = parser.apply(ByteBuffer.wrap(message));
            } catch (BufferUnderflowException e) {
              onLost.run();
              return;
            }
            receiver.accept(parsed);
          }

          @Override
          public void onLost() {
            onLost.run();
          }
        });
  }

  private static Announcement announcement(Partition partition, ByteBuffer in) {
    long writer = in.getLong();
    long previous = in.getLong();
    long sequence = in.getLong();
    boolean all = false;
    boolean membersLost = false;
    List<Bytes> names = new ArrayList<>();
    while (in.hasRemaining()) {
      int subject = in.get();
      byte[] name = take(in, in.getInt());
      switch (subject) {
        case Subject.NOTHING -> {}
        case Subject.KEY -> names.add(partition.entry(name).bytes());
        case Subject.INDEX -> names.add(new Bytes(name));
        case Subject.MEMBERS_LOST -> membersLost = true;
        default -> all = true;
      }
    }
    return new Announcement(writer, previous, sequence, all, membersLost, names);
  }

  private static PublishedChange change(Partition partition, ByteBuffer in) {
    long writer = in.getLong();
    int kind = in.get();
    int nameLength = in.getInt();
    int valueLength = in.getInt();
    RedisKey redisKey = partition.entry(take(in, nameLength));
    Envelope value = Envelope.parse(take(in, valueLength));
    Envelope old = Envelope.parse(take(in, in.remaining()));
    return new PublishedChange(writer, kind, redisKey.namedBy(value).namedBy(old), value, old);
  }

  private static byte[] take(ByteBuffer in, int length) {
    if (length < 0 || length > in.remaining()) {
      throw new BufferUnderflowException();
    }
    byte[] bytes = new byte[length];
    in.get(bytes);
    return bytes;
  }
}
