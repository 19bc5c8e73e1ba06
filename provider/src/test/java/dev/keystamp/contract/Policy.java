package dev.keystamp.contract;

import dev.keystamp.KeystampConfiguration;
import java.util.concurrent.TimeUnit;
import javax.cache.expiry.ExpiryPolicy;

/** An expiry policy that is not built in, in minutes. */
record Policy(long creation, long update, long access) implements ExpiryPolicy {
  static javax.cache.expiry.Duration minutes(long minutes) {
    return new javax.cache.expiry.Duration(TimeUnit.MINUTES, minutes);
  }

  static javax.cache.expiry.Duration millis(long millis) {
    return new javax.cache.expiry.Duration(TimeUnit.MILLISECONDS, millis);
  }

  static KeystampConfiguration<Long, User> custom(KeystampConfiguration<Long, User> configuration) {
    return configuration.setExpiryPolicyFactory(() -> new Policy(20, 30, 40));
  }

  @Override
  public javax.cache.expiry.Duration getExpiryForCreation() {
    return minutes(creation);
  }

  @Override
  public javax.cache.expiry.Duration getExpiryForUpdate() {
    return minutes(update);
  }

  @Override
  public javax.cache.expiry.Duration getExpiryForAccess() {
    return minutes(access);
  }
}
