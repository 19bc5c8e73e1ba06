package dev.keystamp.internal.store.op;

import dev.keystamp.internal.store.layout.Life;
import dev.keystamp.internal.store.layout.RedisKey;

/**
 * One read.
 *
 * @param redisKey an entry's key or, with {@link #LOOK_UP}, a unique index key
 * @param options the bits below
 * @param life the life to give a live entry, or {@link Life#KEEP}
 */
public record Read(RedisKey redisKey, int options, long life) {
  public static final int LOOK_UP = 1;

  /** Report the life that is left. */
  public static final int LIFE = 2;

  /** Only tell whether there is an entry. */
  public static final int NO_VALUE = 4;

  /** Set the life only if that lengthens it. */
  public static final int ONLY_LONGER = 8;

  /** A group has listed the key during this call, so an entry with no other index key counts. */
  public static final int LISTED = 16;

  public boolean has(int option) {
    return (options & option) != 0;
  }

  public boolean plain() {
    return (options & ~LISTED) == 0 && life == Life.KEEP;
  }
}
