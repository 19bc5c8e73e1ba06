package dev.keystamp.spring;

import static java.util.Objects.requireNonNull;

import javax.cache.configuration.Configuration;

/**
 * As a bean, creates a cache at start-up with indexes, types or anything else that takes code.
 *
 * <pre>{@code
 * CacheDeclaration users() {
 *   return new CacheDeclaration("users", new KeystampConfiguration<Long, User>().addIndex(BY_EMAIL));
 * }
 * }</pre>
 *
 * @param name the name that the caching annotations use
 * @param configuration what it leaves open comes from the {@code keystamp.*} properties
 */
public record CacheDeclaration(String name, Configuration<?, ?> configuration) {

  /** Refuses null. */
  public CacheDeclaration {
    requireNonNull(name, "name");
    requireNonNull(configuration, "configuration");
  }
}
