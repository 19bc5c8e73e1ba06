/** A Spring Boot application that caches users in Redis. */
@NullMarked
package dev.keystamp.examples.boot;

import org.jspecify.annotations.NullMarked;
