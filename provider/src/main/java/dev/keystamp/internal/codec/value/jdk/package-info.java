/** The serializers of the JDK's own types. */
@NullMarked
package dev.keystamp.internal.codec.value.jdk;

import org.jspecify.annotations.NullMarked;
