/** Spring's cache abstraction on Keystamp, with or without Spring Boot. */
@NullMarked
package dev.keystamp.spring;

import org.jspecify.annotations.NullMarked;
