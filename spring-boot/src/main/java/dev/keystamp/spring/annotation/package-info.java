/** Annotations that add to Spring's own caching annotations. */
@NullMarked
package dev.keystamp.spring.annotation;

import org.jspecify.annotations.NullMarked;
