/** Hibernate's cache interfaces on the engine's holds and journal. Not API. */
@NullMarked
package dev.keystamp.hibernate.internal;

import org.jspecify.annotations.NullMarked;
