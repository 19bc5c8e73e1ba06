package dev.keystamp.internal.engine.load;

import dev.keystamp.internal.store.layout.RedisKey;
import dev.keystamp.internal.store.op.Content;
import dev.keystamp.internal.store.op.LoadOps.Fill;
import dev.keystamp.internal.store.op.LoadOps.FillSince;
import dev.keystamp.internal.store.op.Op;

/** How Redis can tell whether a key has changed since a load began. */
@FunctionalInterface
interface Basis {
  /** The operation that stores the result. Making it may take a round trip. */
  Op fill(RedisKey redisKey, Content content, boolean showsRecord);

  /** The key's record had this token when the load began. */
  record ByToken(long stamp) implements Basis {
    @Override
    public Op fill(RedisKey redisKey, Content content, boolean showsRecord) {
      return new Fill(redisKey, content, stamp, showsRecord);
    }
  }

  /** The load began at this time of the server's, and the journal has run since. */
  static Basis since(long micros, boolean overwrites) {
    return (redisKey, content, shows) ->
        new FillSince(redisKey, content, micros, overwrites, shows);
  }
}
