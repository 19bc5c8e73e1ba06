/** Takes settings, connections and customizers from Spring Boot, and gives it health and meters. */
@NullMarked
package dev.keystamp.spring.internal.boot;

import org.jspecify.annotations.NullMarked;
