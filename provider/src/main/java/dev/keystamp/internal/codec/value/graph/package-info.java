/** Keystamp's Kryo, its class resolver and its streams: all that walks a graph of objects. */
@NullMarked
package dev.keystamp.internal.codec.value.graph;

import org.jspecify.annotations.NullMarked;
