/** Keystamp as Hibernate's second-level cache. */
@NullMarked
package dev.keystamp.hibernate;

import org.jspecify.annotations.NullMarked;
