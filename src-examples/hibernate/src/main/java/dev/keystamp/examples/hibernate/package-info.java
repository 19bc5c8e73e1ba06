/** A shop with two application servers and Keystamp as Hibernate's second-level cache. */
@NullMarked
package dev.keystamp.examples.hibernate;

import org.jspecify.annotations.NullMarked;
