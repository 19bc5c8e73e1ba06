/**
 * Runs the caching annotations.
 *
 * <p>Spring's interceptor makes the same {@code put} for a load as for a write, and evaluates an
 * eviction's key only after the method, when its commit may be past. So {@link CachingAdvice} puts
 * {@link KeystampInterceptor} in its place. That reads the same operations, resolvers and key
 * generators, and leaves to Spring's whatever touches no cache of Keystamp's.
 *
 * <p>A {@link CachedMethod} is what the annotations say, and a {@link CachedCall} is one call of
 * it. The call is written once, as steps that return futures. A {@link ReturnKind} runs those steps
 * for a plain method, a future or a publisher.
 */
@NullMarked
package dev.keystamp.spring.internal.advice;

import org.jspecify.annotations.NullMarked;
